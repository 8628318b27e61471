// rocprofv3 and ncu.

#include <gmock/gmock.h>
#include <sqlite3.h>

#include "base/text.hpp"
#include "import/import.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string ImportError(const fs::path& path) {
  return ErrorOf([&] { ImportWorkload(path); });
}

std::vector<std::string> Ranges(const Workload& workload) {
  std::vector<std::string> ranges(workload.dispatches.size());
  std::ranges::transform(workload.dispatches, ranges.begin(), [&](const Dispatch& dispatch) {
    return Join(workload.range_stacks[dispatch.ranges], "/");
  });
  return ranges;
}

void ExpectTheSampleRun(const Workload& workload) {
  EXPECT_THAT(Ids(workload), ElementsAre(1, 2, 3));
  EXPECT_THAT(ShortNames(workload), ElementsAre("copy", "gemm", "copy"));
  EXPECT_THAT(Durations(workload), ElementsAre(100, 400, 300));
  EXPECT_THAT(Values(workload, "TCC_HIT_sum"), ElementsAre(30, 900, kNone));
  EXPECT_THAT(Ranges(workload), ElementsAre("step", "step/inner", ""));
  EXPECT_EQ(workload.class_count, 0);
  EXPECT_EQ(Notes(workload), "");
  const LaunchShape& gemm = workload.shapes[workload.dispatches[1].shape];
  EXPECT_THAT(
      (std::vector{gemm.grid_size, gemm.workgroup_size, gemm.lds_bytes, gemm.vgprs, gemm.sgprs}),
      ElementsAre(2048, 128, 512, 64, 48));
  ASSERT_EQ(workload.devices.size(), 1);
  const Device& device = workload.devices[0];
  EXPECT_EQ(device.id, 3);
  EXPECT_EQ(device.arch, "gfx942");
  EXPECT_EQ(*device.Find("product_name"), "AMD Instinct MI300X");
  EXPECT_EQ(device.Fact("cu_per_gpu"), 304);
  EXPECT_EQ(device.Fact("max_sclk"), 2100);
}

TEST(Rocprofv3Csv, ReadsAFolderOrAnyOneOfItsFiles) {
  const Sample sample("formats/rocprofv3-csv");
  ExpectTheSampleRun(ImportWorkload(sample.Path()));
  ExpectTheSampleRun(ImportWorkload(sample.Path() / "41_kernel_trace.csv"));
}

TEST(Rocprofv3Csv, ARangeWithoutAStartClaimsNoKernel) {
  const Sample sample("formats/rocprofv3-csv");
  sample.Replace("41_marker_api_trace.csv", "300,500", "#VALUE!,500");
  const Workload workload = ImportWorkload(sample.Path());
  EXPECT_THAT(Ranges(workload), ElementsAre("step", "step", ""));
  EXPECT_THAT(Notes(workload, "unreadable_cells"), HasSubstr("line 2"));
}

TEST(Rocprofv3Csv, AClockThatMayHaveGroupedDigitsIsUnknown) {
  const Sample sample("formats/rocprofv3-csv");
  sample.Write("41_agent_info.csv", "Node_Id;Name;Max_Engine_Clk_Fcompute\n3;gfx942;2.100\n");
  const Workload workload = ImportWorkload(sample.Path());
  EXPECT_EQ(workload.devices[0].Fact("max_sclk"), std::nullopt);
  EXPECT_THAT(Notes(workload, "unreadable_cells"), HasSubstr("2.100"));
}

TEST(Rocprofv3Csv, WithoutAnApiTraceARangeClaimsTheKernelsWithItsCorrelationId) {
  const Sample sample("formats/rocprofv3-csv");
  sample.Remove("41_hip_api_trace.csv");
  sample.Replace("41_marker_api_trace.csv", "100,900", "100,1900");
  EXPECT_THAT(Ranges(ImportWorkload(sample.Path())), ElementsAre("step", "", ""));
  EXPECT_THAT(Notes(ImportWorkload(sample.Path()), "ranges_by_time"),
              HasSubstr("--hip-runtime-trace"));

  sample.Replace("41_counter_collection.csv", "\n4,2,", "\n3,2,");
  EXPECT_THAT(Ranges(ImportWorkload(sample.Path())), ElementsAre("", "step/inner", ""));
}

class Rocprofv3Runs : public testing::Test, public TempFolder {
 protected:
  void Put(const std::string& prefix, std::string_view counter, double value,
           int64_t start_ns) const {
    Write(prefix + "_counter_collection.csv",
          Format("Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,Counter_Name,Counter_Value,Start_"
                 "Timestamp,End_Timestamp\n"
                 "1,2,64,k,{},{},{},{}\n",
                 counter, value, start_ns, start_ns + 100));
  }
};

TEST_F(Rocprofv3Runs, JoinsPassFoldersProcessByProcess) {
  Put("pmc_1/host/98", "SQ_WAVES", 1, 1000);
  Put("pmc_1/host/99", "SQ_WAVES", 2, 1050);
  Put("pmc_2/host/999", "SQ_INSTS", 10, 9'000'000'000);
  Put("pmc_2/host/1000", "SQ_INSTS", 20, 9'000'000'000);
  const Workload workload = ImportWorkload(Path());
  EXPECT_THAT(Values(workload, "SQ_WAVES"), ElementsAre(1, 2));
  EXPECT_THAT(Values(workload, "SQ_INSTS"), ElementsAre(10, 20));
  EXPECT_EQ(workload.dispatches[1].process, 1);
}

TEST_F(Rocprofv3Runs, NeverJoinsProcessesThatRanAtDifferentTimes) {
  Put("host/98", "SQ_WAVES", 1, 1000);
  Put("host/99", "SQ_WAVES", 2, 9'000'000'000);
  EXPECT_THAT(ImportError(Path()),
              AllOf(HasSubstr("2 different runs"), HasSubstr("99_counter_collection.csv")));
  EXPECT_THAT(Values(ImportWorkload(Path() / "host/99_counter_collection.csv"), "SQ_WAVES"),
              ElementsAre(2));
}

TEST_F(Rocprofv3Runs, NeverJoinsRunsWithDifferentNames) {
  for (const std::string name : {"before", "after"}) {
    Put("pmc_1/" + name, "SQ_WAVES", 1, 1000);
    Put("pmc_2/" + name, "SQ_INSTS", name == "after" ? 20 : 10, 1000);
  }
  EXPECT_THAT(ImportError(Path()), HasSubstr((Path() / "after").string()));
  EXPECT_THAT(Values(ImportWorkload(Path() / "after"), "SQ_INSTS"), ElementsAre(20));
}

TEST_F(Rocprofv3Runs, TimestampsPaddedWithZerosGiveNoDuration) {
  Write("1_kernel_trace.csv",
        "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
        "1,a,162068000000000,162068000000000\n2,a,162068000000000,162069000000000\n"
        "3,a,162069000000000,162069000000000\n");
  EXPECT_THAT(Durations(ImportWorkload(Path())), ElementsAre(kNone, kNone, kNone));
}

TEST_F(Rocprofv3Runs, TakesRanksFromTheirPrefixes) {
  Put("rank4", "SQ_WAVES", 1, 1000);
  Put("rank12", "SQ_WAVES", 2, 1000);
  const Workload workload = ImportWorkload(Path());
  EXPECT_THAT(Values(workload, "SQ_WAVES"), ElementsAre(1, 2));
  EXPECT_EQ(workload.dispatches[1].rank, 12);
}

TEST(Rocprofv3Json, ReadsTheSameRunAndWhatPrecedesABreak) {
  const Sample sample("formats/rocprofv3-json");
  ExpectTheSampleRun(ImportWorkload(sample.Path()));
  const std::string text = sample.Read("41_results.json");
  sample.Write("41_results.json", text.substr(0, text.find("5300") + 2));
  EXPECT_THAT(Durations(ImportWorkload(sample.Path())), ElementsAre(100, 400));
  EXPECT_THAT(Notes(ImportWorkload(sample.Path()), "cut_off"), HasSubstr("breaks off"));
}

TEST(Rocprofv3Json, OneBadInstanceMakesTheSumUnknown) {
  const Sample sample("formats/rocprofv3-json");
  sample.Replace("41_results.json", "20.0", "NaN");
  EXPECT_THAT(Values(ImportWorkload(sample.Path()), "TCC_HIT_sum"), ElementsAre(kNone, 900, kNone));
}

TEST(Rocprofv3Json, RefusesEndlessNestingAndValues) {
  const TempFolder folder;
  const std::string start = R"({"rocprofiler-sdk-tool":)";
  EXPECT_THAT(ImportError(folder.Write("a.json", start + std::string(100'000, '['))),
              HasSubstr("nested deeper"));
  EXPECT_THAT(ImportError(folder.Write("a.json", start + '"' + std::string(17 << 20, 'x'))),
              HasSubstr("limit of 16 MiB"));
}

fs::path MakeDatabase(const fs::path& path, const std::string& script) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
  sqlite3_close(database);
  return path;
}

TEST(Rocpd, ReadsTheSameRunAndLeavesNoFileBehind) {
  const TempFolder folder;
  MakeDatabase(folder.Path() / "a b?c%41_results.db",
               Sample("formats/rocpd").Read("41_results.sql"));
  const fs::file_time_type changed = fs::last_write_time(folder.Path()) - std::chrono::hours(1);
  fs::last_write_time(folder.Path(), changed);
  ExpectTheSampleRun(ImportWorkload(folder.Path()));
  EXPECT_EQ(fs::last_write_time(folder.Path()), changed);
}

TEST(Rocpd, RefusesAViewThatNeverEndsAndACutOffFile) {
  const TempFolder folder;
  const fs::path path =
      MakeDatabase(folder.Path() / "a.db",
                   "CREATE VIEW kernels AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 "
                   "FROM n) SELECT i AS dispatch_id FROM n");
  EXPECT_THAT(ImportError(path), HasSubstr("more work than the limit"));
  fs::resize_file(path, 200);
  EXPECT_THAT(ImportError(folder.Path()), HasSubstr("malformed"));
}

TEST(Ncu, MapsTheLabelsAndUnitsOfTheDetailsPage) {
  const Workload workload = ImportWorkload(SourcePath("tests/fixtures/formats/ncu-details"));
  EXPECT_THAT(Durations(workload), ElementsAre(1'250'500));
  EXPECT_THAT(Values(workload, "gpc__cycles_elapsed.avg.per_second"), ElementsAre(1.5e9));
  EXPECT_THAT(Values(workload, "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"),
              ElementsAre(40.25));
  EXPECT_THAT(Values(workload, "dram__bytes.sum.per_second"), ElementsAre(812.5e9));
  EXPECT_THAT(Values(workload, "lts__t_sector_hit_rate.pct"), ElementsAre(kNone));
  EXPECT_THAT(
      Values(workload, "smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio"),
      ElementsAre(2.25));
  const LaunchShape& shape = workload.shapes[0];
  EXPECT_THAT((std::vector{shape.grid_size, shape.workgroup_size, shape.lds_bytes, shape.vgprs}),
              ElementsAre(2048, 128, 32768 + 16, 64));
  EXPECT_EQ(workload.devices[0].maker, Maker::kNvidia);
  EXPECT_EQ(workload.devices[0].arch, "sm_90");
  EXPECT_EQ(workload.devices[0].Fact("cu_per_gpu"), 132);
  EXPECT_EQ(Notes(workload), "");
}

TEST(Ncu, TakesUnitsAndDeviceFromTheRawPage) {
  const Workload workload = ImportWorkload(SourcePath("tests/fixtures/formats/ncu-raw"));
  EXPECT_THAT(Durations(workload), ElementsAre(1'250'000));
  EXPECT_THAT(Values(workload, "dram__bytes_read.sum"), ElementsAre(1024.5e6));
  EXPECT_THAT(Values(workload, "gpc__cycles_elapsed.avg.per_second"), ElementsAre(1.5e9));
  EXPECT_EQ(workload.dispatches[0].stream, 7);
  EXPECT_EQ(workload.devices[0].model, "H100 80GB HBM3");
  EXPECT_EQ(workload.devices[0].Fact("hbm_bw"), 3200);
  EXPECT_EQ(Notes(workload), "");
}

TEST(Ncu, ReadsTheNumbersOfAGermanLocale) {
  const TempFolder folder;
  const Workload workload = ImportWorkload(folder.Write(
      "log.txt",
      "ID,Kernel Name,CC,Metric Name,Metric Unit,Metric Value\n"
      "0,k,8.6,gpu__time_duration.sum,nsecond,2.176\n0,k,8.6,dram__bytes.sum,byte,1.048.576\n"));
  EXPECT_THAT(Durations(workload), ElementsAre(2176));
  EXPECT_EQ(workload.devices[0].arch, "sm_86");
}

TEST(Ncu, RefusesWhatHasNoLaunchesOrNoUnits) {
  const TempFolder folder;
  EXPECT_THAT(ImportError(folder.Write("a.csv", "Kernel Name,Metric Name,Average\n")),
              HasSubstr("--print-summary"));
  EXPECT_THAT(
      ImportError(folder.Write("a.csv", "ID,Kernel Name,gpu__time_duration.sum\n0,k,1.5\n")),
      HasSubstr("row of units"));
}

}  // namespace
}  // namespace ridge::test
