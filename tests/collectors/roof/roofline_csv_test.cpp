#include "import/amd/roofline_csv.hpp"

#include <map>

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "import/import.hpp"
#include "support/paths.hpp"
#include "view/export/compute_folder.hpp"

namespace ridge {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using Ceilings = std::map<std::string, double>;

Ceilings CeilingsOf(const Workload& workload) {
  Ceilings ceilings;
  for (const auto& [name, value] : workload.devices[0].properties) {
    if (name.starts_with("roof_")) ceilings[name.substr(5)] = std::stod(value);
  }
  return ceilings;
}

// The tables in these tests are synthetic.
class RooflineCsv : public testing::Test {
 protected:
  Ceilings Read(std::string_view table, const std::string& arch = "gfx942", int gpu_id = 0) {
    folder_.Write("roofline.csv", table);
    workload_ = {.devices = {{.arch = arch}}, .dispatches = {{.gpu_id = gpu_id}}};
    ReadRooflineCsv(folder_.Path(), workload_);
    return CeilingsOf(workload_);
  }

  test::TempFolder folder_;
  Workload workload_;
};

TEST_F(RooflineCsv, ReadsTheOldestFormWithItsMisspeltHeadings) {
  EXPECT_EQ(Read("device,HBMBw,HBMBwLow,hbmBwHigh,MFMAI8Ops,MFMAFI8OpsLow,MFMAI8OpsHigh\n"
                 "0,1388.5,1388,1389,166000,165000,167000\n"),
            (Ceilings{{"hbm", 1388.5}, {"matrix_i8", 166000}}));
  EXPECT_THAT(workload_.notes, IsEmpty());
}

TEST_F(RooflineCsv, LeavesOutZerosAndCeilingsThatTheChipCannotHave) {
  EXPECT_EQ(Read("device,HBMBw,MALLBw,FP8Flops,BF16Flops,I32Ops,MFMAF4Flops,MFMAF6F4Flops\n"
                 "0,4200,9000,800,7000,30000,0,0\n"),
            (Ceilings{{"hbm", 4200}, {"vector_i32", 30000}}));
}

TEST_F(RooflineCsv, ReadsRadeonColumns) {
  EXPECT_EQ(Read("device,HBMBw,L2Bw,BF16Flops,WMMAF16Flops\n0,0,1500,25000,50000\n", "gfx1151"),
            (Ceilings{{"l2", 1500}, {"vector_bf16", 25000}, {"matrix_fp16", 50000}}));
}

TEST_F(RooflineCsv, LeavesOutCeilingsMeasuredWithTheWrongInstruction) {
  const std::string headings =
      "device,FP16Flops,FP32Flops,MFMAF16Flops,MFMABF16Flops,MFMAF32Flops\n";
  EXPECT_EQ(Read(headings + "0,30,120,1200,2300,150\n", "gfx950"),
            (Ceilings{{"vector_fp32", 120}, {"matrix_bf16", 2300}, {"matrix_fp32", 150}}));
  EXPECT_THAT(workload_.notes,
              ElementsAre(Field(&Note::message, HasSubstr("FP16Flops, MFMAF16Flops."))));
  EXPECT_FALSE(Read(headings + "0,40,21,165,85,41\n", "gfx90a").contains("matrix_bf16"));
  EXPECT_EQ(Read(headings + "0,120,120,1200,1200,150\n", "gfx942").size(), 5);
}

TEST_F(RooflineCsv, TakesTheRowOfTheGpuThatRanWhereIdsTellIt) {
  constexpr std::string_view kTable = "device,HBMBw\n0,100\n1,101\n2,102\n";
  EXPECT_EQ(Read(kTable, "gfx90a", 2).at("hbm"), 100);  // A node number.
  folder_.Write("profiling_config.yaml", "device: -1\n");
  EXPECT_EQ(Read(kTable, "gfx90a", 2).at("hbm"), 102);
  EXPECT_EQ(Read(kTable, "gfx90a", 7).at("hbm"), 100);
  EXPECT_EQ(Read("device,HBMBw\n3,103\n").at("hbm"), 103);
}

TEST_F(RooflineCsv, ReadsWhatASpreadsheetSaved) {
  EXPECT_EQ(Read("\xEF\xBB\xBF"
                 "Ceilings\r\nDevice;hbmbw;L2BW\r\n\r\n0;1388,5;5000,25\r\n"),
            (Ceilings{{"hbm", 1388.5}, {"l2", 5000.25}}));
}

TEST_F(RooflineCsv, DamageCostsOnlyTheCeilingsItTouches) {
  EXPECT_EQ(Read("device,HBMBw,L2Bw,L1Bw\n0,inf,-5,9000\n"), (Ceilings{{"l1", 9000}}));
  EXPECT_THAT(workload_.notes, ElementsAre(Field(&Note::message, HasSubstr("roofline.csv"))));
  EXPECT_THAT(Read(""), IsEmpty());
  EXPECT_THAT(workload_.notes, ElementsAre(Field(&Note::code, "unreadable_ceilings")));
}

TEST_F(RooflineCsv, ExportKeepsCeilings) {
  Workload workload = ImportWorkload(test::SourcePath("tests/fixtures/synthetic-mi200"));
  WriteComputeFolder(workload, folder_.Path() / "without");
  EXPECT_FALSE(exists(folder_.Path() / "without/roofline.csv"));

  workload.devices[0].SetFact("roof_hbm", 1388.25);
  workload.devices[0].SetFact("roof_matrix_tf32", 90000);
  WriteComputeFolder(workload, folder_.Path() / "with");
  EXPECT_EQ(CeilingsOf(ImportWorkload(folder_.Path() / "with")),
            (Ceilings{{"hbm", 1388.25}, {"matrix_tf32", 90000}}));
  EXPECT_THAT(ReadSmallFile(folder_.Path() / "with/sysinfo.csv"), HasSubstr("|roofline"));
}

TEST_F(RooflineCsv, ReadsARecordedWorkload) {
  SKIP_WITHOUT_SHARED_DATA();
  const Ceilings ceilings =
      CeilingsOf(ImportWorkload(test::SharedPath("workloads/rocblas-gemm-mi210")));
  EXPECT_EQ(ceilings.size(), 11);
  EXPECT_EQ(ceilings.at("hbm"), 1401.4767);
  EXPECT_EQ(ceilings.at("matrix_fp32"), 41440.078);
}

}  // namespace
}  // namespace ridge
