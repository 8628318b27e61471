// rocprof-compute's layouts, whole and damaged, and the search for recordings.

#include <gmock/gmock.h>
#include <zlib.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "import/import.hpp"
#include "store/build/limits.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void Gzip(const fs::path& target, std::string_view contents, size_t repeats = 1) {
  gzFile file = gzopen(target.c_str(), "wb");
  for (size_t i = 0; i < repeats; ++i) gzfwrite(contents.data(), 1, contents.size(), file);
  gzclose(file);
}

std::string ImportError(const fs::path& path) {
  return ErrorOf([&] { ImportWorkload(path); });
}

ImportOptions Wanting(const std::string& counter) {
  return {[=](const Device&) { return [=](std::string_view name) { return name == counter; }; }};
}

class Wide : public testing::Test, public Sample {
 protected:
  Wide() : Sample("synthetic-mi200") {}
  [[nodiscard]] Workload Import() const { return ImportWorkload(Path()); }
};

TEST_F(Wide, JoinsTimesAndLevelFilesByLaunchNotByRow) {
  const Workload workload = Import();
  EXPECT_EQ(workload.name, "synthetic");
  EXPECT_EQ(workload.kernels[0].name, "copy(float*, float const*)");
  EXPECT_THAT(ShortNames(workload), ElementsAre("copy", "gemm", "copy"));
  EXPECT_THAT(Durations(workload), ElementsAre(10'000, 100'000, 20'000));
  EXPECT_EQ(workload.dispatches[0].start_ns, 9007199254740993);
  EXPECT_THAT(Values(workload, "SQ_INST_LEVEL_VMEM_ACCUM"), ElementsAre(1.0e6, 1.2e6, 1.4e6));
  EXPECT_THAT(Values(workload, "SQ_INSTS_VMEM"), ElementsAre(2048, 4096, 2048));
  EXPECT_THAT(Notes(workload), HasSubstr("wrong duration for 2 dispatches"));
}

TEST_F(Wide, FindsItsSideFilesGzipped) {
  Write("roofline.csv", "device,HBMBw\n0,1300\n");
  for (const std::string file : {"pmc_perf.csv", "timestamps.csv", "sysinfo.csv", "roofline.csv",
                                 "SQ_INST_LEVEL_VMEM.csv"}) {
    Gzip(Path() / (file + ".gz"), Read(file));
    Remove(file);
  }
  const Workload workload = Import();
  EXPECT_THAT(Durations(workload), ElementsAre(10'000, 100'000, 20'000));
  EXPECT_THAT(Values(workload, "SQ_INST_LEVEL_VMEM_ACCUM"), ElementsAre(1.0e6, 1.2e6, 1.4e6));
  EXPECT_EQ(workload.devices[0].Fact("cu_per_gpu"), 104);
  EXPECT_EQ(workload.devices[0].Fact("roof_hbm"), 1300);
}

TEST_F(Wide, KeepsCountersUnderCanonicalNamesAndNothingElse) {
  std::vector<std::string> names;
  const Workload workload = Import();
  for (const CounterColumn& column : workload.passes[0].counters) names.push_back(column.name);
  EXPECT_THAT(names, ElementsAre("GRBM_GUI_ACTIVE", "SQ_WAVES", "SQ_INSTS_VMEM", "TCC_HIT_sum",
                                 "TCC_MISS_sum", "TCC_EA0_RDREQ_sum", "TCC_EA0_RDREQ_32B_sum"));
}

TEST_F(Wide, LeavesUnwantedColumnsAndFilesUnread) {
  Replace("pmc_perf.csv", "170000", "junk");
  Replace("SQ_INST_LEVEL_VMEM.csv", ",4000,", ",junk,");
  const Workload workload = ImportWorkload(Path(), Wanting("SQ_INSTS_VMEM"));
  ASSERT_EQ(workload.passes.size(), 1);
  EXPECT_EQ(workload.passes[0].counters.size(), 1);
  EXPECT_EQ(Notes(workload, "unreadable_cells"), "");
}

TEST_F(Wide, SetsAsideACutOffRow) {
  CutOff("pmc_perf.csv", 40);
  EXPECT_THAT(Durations(Import()), ElementsAre(10'000, 100'000));
  EXPECT_THAT(Notes(Import(), "cut_off"), HasSubstr("pmc_perf.csv: the last row is cut off"));
}

TEST_F(Wide, DistrustsANumberThatMayBeCutOff) {
  CutOff("SQ_INST_LEVEL_VMEM.csv", 3);
  CutOff("timestamps.csv", 3);
  const Workload workload = Import();
  EXPECT_THAT(Values(workload, "SQ_INST_LEVEL_VMEM_ACCUM"), ElementsAre(1.0e6, 1.2e6, kNone));
  EXPECT_THAT(Durations(workload), ElementsAre(10'000, kNone, 20'000));
  EXPECT_THAT(Notes(workload, "cut_off"),
              AllOf(HasSubstr("\"14000\""), HasSubstr("timestamps.csv")));
}

TEST_F(Wide, ALostRowDoesNotShiftTheLaunchesAfterIt) {
  Remove("SQ_INST_LEVEL_VMEM.csv");
  Replace("pmc_perf.csv", ",17000,", ",");
  const Workload workload = Import();
  EXPECT_THAT(Ids(workload), ElementsAre(1, 2));
  EXPECT_THAT(Durations(workload), ElementsAre(100'000, 20'000));
  EXPECT_THAT(Notes(workload, "malformed_rows"), HasSubstr("line 2"));
  EXPECT_THAT(Notes(workload, "unmatched_dispatches"), HasSubstr("has 1 dispatch"));
  EXPECT_THAT(Notes(workload, "missing_file"), HasSubstr("SQ_INST_LEVEL_VMEM.csv is missing"));
}

TEST_F(Wide, BadCellsAreUnknownAndNamed) {
  Replace("pmc_perf.csv", ",900,100,", ",#REF!,,");
  Replace("pmc_perf.csv", ",200000,", ",-5,");
  const Workload workload = Import();
  EXPECT_THAT(Values(workload, "TCC_HIT_sum"), ElementsAre(30, kNone, 0));
  EXPECT_THAT(Values(workload, "TCC_MISS_sum"), ElementsAre(10, kNone, 60));
  EXPECT_THAT(Values(workload, "TCC_EA0_RDREQ_sum"), ElementsAre(100'000, 50'000, kNone));
  EXPECT_THAT(Notes(workload, "unreadable_cells"),
              AllOf(HasSubstr("2 values"), HasSubstr("line 3: \"#REF!\"")));
  EXPECT_THAT(Notes(workload, "empty_cells"), HasSubstr("1 empty value"));
}

TEST_F(Wide, DropsDuplicateRows) {
  const std::string text = Read("pmc_perf.csv");
  Write("pmc_perf.csv", text + std::string(Split(text, '\n')[1]) + "\n");
  EXPECT_THAT(Values(Import(), "TCC_HIT_sum"), ElementsAre(30, 900, 0));
  EXPECT_THAT(Notes(Import(), "duplicate_rows"), HasSubstr("1 duplicate row"));
}

TEST_F(Wide, ReversedOrRoundedTimestampsGiveNoDuration) {
  Replace("timestamps.csv", "9007199254740993,9007199254750993",
          "9007199254750993,9007199254740993");
  Replace("timestamps.csv", "9007199254900001,9007199254920001", "9.00719E+15,9.00720E+15");
  const Workload workload = Import();
  EXPECT_THAT(Durations(workload), ElementsAre(kNone, 100'000, kNone));
  EXPECT_THAT(Notes(workload, "reversed_timestamps"), HasSubstr("1 duration"));
  EXPECT_THAT(Notes(workload, "rounded_timestamps"), HasSubstr("1 duration"));
}

TEST_F(Wide, TimestampsPaddedWithZerosGiveNoDuration) {
  Remove("timestamps.csv");
  Write("pmc_perf.csv",
        "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp\n"
        "0,a,162068000000000,162068000000000\n1,a,162068000000000,162069000000000\n2,a,"
        "162069000000000,162069000000000\n");
  EXPECT_THAT(Durations(Import()), ElementsAre(kNone, kNone, kNone));
}

TEST_F(Wide, DoesWithoutEmptyOrMissingSideFiles) {
  Write("SQ_INST_LEVEL_VMEM.csv", "");
  Write("profiling_config.yaml", "filter_blocks: [\n");
  Replace("sysinfo.csv", "max_sclk,", "");
  Replace("sysinfo.csv", "1700,", "");
  EXPECT_THAT(Values(Import(), "TCC_HIT_sum"), ElementsAre(30, 900, 0));
  EXPECT_THAT(Notes(Import()),
              AllOf(HasSubstr("SQ_INST_LEVEL_VMEM.csv is empty"), HasSubstr("lacks max_sclk"),
                    HasSubstr("profiling_config.yaml was set aside")));
  Remove("sysinfo.csv");
  EXPECT_THAT(Notes(Import(), "unreadable_file"), HasSubstr("sysinfo.csv"));
}

TEST_F(Wide, RefusesAWorkloadWithoutDispatches) {
  Write("pmc_perf.csv", std::string(Split(Read("pmc_perf.csv"), '\n')[0]));
  EXPECT_THAT(ImportError(Path()), HasSubstr("no sound kernel dispatch"));
  Write("pmc_perf.csv", "");
  EXPECT_THAT(ImportError(Path()), HasSubstr("pmc_perf.csv is empty"));
  Write("pmc_perf.csv",
        "\xFF\xFE"
        "D");
  EXPECT_THAT(ImportError(Path()), HasSubstr("UTF-16"));
  Remove("pmc_perf.csv");
  Remove("SQ_INST_LEVEL_VMEM.csv");
  EXPECT_THAT(ImportError(Path()), HasSubstr("the profile failed or was interrupted"));
}

TEST_F(Wide, RefusesEndlessLinesAndPadding) {
  Remove("pmc_perf.csv");
  const size_t megabytes = (limits::kBytesAtAnyRatio >> 20) + 1;
  Gzip(Path() / "pmc_perf.csv.gz", std::string(1 << 20, 'x'), megabytes);
  EXPECT_THAT(ImportError(Path()), HasSubstr("line 1 is longer than the limit of 16 MiB"));
  Gzip(Path() / "pmc_perf.csv.gz",
       "Dispatch_ID,Kernel_Name,Grid_Size\n" + std::string(1 << 20, ' ') + "\n", megabytes);
  EXPECT_THAT(ImportError(Path()), HasSubstr("500 times its size"));
  fs::resize_file(Path() / "pmc_perf.csv.gz", limits::kFileBytes + 1);
  EXPECT_THAT(ImportError(Path()), HasSubstr("larger than the limit of 64 GiB"));
}

TEST(UnjoinedWide, AveragesTheDurationsOfItsPasses) {
  const TempFolder folder;
  const std::string header = "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp,";
  folder.Write("pmc_perf_2.csv", header + "SQ_WAVES\n0,a,64,100,200,1\n1,b,64,300,700,2\n");
  folder.Write("pmc_perf_10.csv", header + "SQ_INSTS\n0,b,64,100,700,20\n1,a,128,800,900,10\n");
  const Workload workload = ImportWorkload(folder.Path());
  EXPECT_THAT(Durations(workload), ElementsAre(100, 500));
  EXPECT_THAT(Values(workload, "SQ_INSTS"), ElementsAre(kNone, 20));
  EXPECT_THAT(Notes(workload, "unmatched_dispatches"), HasSubstr("pmc_perf_10.csv has 1 dispatch"));

  folder.Write("profiling_config.yaml", "join_type: kernel\n");
  EXPECT_THAT(Values(ImportWorkload(folder.Path()), "SQ_INSTS"), ElementsAre(10, 20));
}

TEST(Sysinfo, RenamesTheColumnsOfVersionOne) {
  const Sample sample("formats/rocprof");
  fs::rename(sample.Path() / "results.csv", sample.Path() / "pmc_perf.csv");
  sample.Write("sysinfo.csv",
               "workload_name,command,host_name,gpu_soc,numCU,sclk,L2Banks,name\nold,\"a\nb\",n1,"
               "gfx90a,110,1700,32,mi200");
  const Device device =
      ImportWorkload(sample.Path(), {.privacy = Privacy::kWithPrivate}).devices[0];
  EXPECT_EQ(device.arch, "gfx90a");
  EXPECT_EQ(device.model, "MI200");
  EXPECT_EQ(*device.Find("hostname"), "n1");
  EXPECT_EQ(device.Fact("cu_per_gpu"), 110);
  EXPECT_EQ(device.Fact("max_sclk"), 1700);
  EXPECT_EQ(device.Fact("total_l2_chan"), 32);
}

TEST(Sysinfo, AClockThatMayHaveGroupedDigitsIsUnknown) {
  const Sample sample("synthetic-mi200");
  sample.Write("sysinfo.csv", "gpu_arch;max_sclk;hbm_bw\ngfx90a;1.700;1638\n");
  const Workload unclear = ImportWorkload(sample.Path());
  EXPECT_EQ(unclear.devices[0].Fact("max_sclk"), std::nullopt);
  EXPECT_THAT(Notes(unclear, "unreadable_cells"), HasSubstr("1.700"));
  sample.Replace("sysinfo.csv", "1638", "1638,4");
  EXPECT_EQ(ImportWorkload(sample.Path()).devices[0].Fact("max_sclk"), 1700);
}

TEST(Rocprof, ReadsAResultsFileByItself) {
  const Workload workload =
      ImportWorkload(SourcePath("tests/fixtures/formats/rocprof/results.csv"));
  EXPECT_EQ(workload.kernels[0].name, "copy(float*, int)");
  EXPECT_THAT(Durations(workload), ElementsAre(100));
  EXPECT_THAT(Values(workload, "TCC_EA0_RDREQ[0]"), ElementsAre(64));
  EXPECT_THAT(Values(workload, "VALUBusy"), ElementsAre(12.5));
}

class Long : public testing::Test, public Sample {
 protected:
  static constexpr std::string_view kFirst = "results_pmc_perf_0.csv";
  static constexpr std::string_view kSecond = "results_pmc_perf_SQ_LEVEL_WAVES_ACCUM.csv";

  Long() : Sample("formats/long") {}

  // Two of a dispatch's three counter rows are from the first pass, so its time is the median.
  [[nodiscard]] Workload ImportAndCheck() const {
    Workload workload = ImportWorkload(Path());
    EXPECT_THAT(ShortNames(workload), ElementsAre("copy", "gemm"));
    EXPECT_THAT(Durations(workload), ElementsAre(100, 400));
    EXPECT_THAT(Values(workload, "TCC_MISS_sum"), ElementsAre(10, 100));
    EXPECT_THAT(Values(workload, "SQ_LEVEL_WAVES_ACCUM"), ElementsAre(700, 5000));
    EXPECT_EQ(workload.class_count, 0);
    EXPECT_EQ(Notes(workload), "");
    return workload;
  }
};

TEST_F(Long, JoinsAFilePerPass) {
  const Workload workload = ImportAndCheck();
  EXPECT_EQ(workload.name, "solver");
  EXPECT_THAT(Ids(workload), ElementsAre(0, 1));
  EXPECT_EQ(workload.dispatches[0].gpu_id, 0);
  EXPECT_THAT(workload.passes[1].duration_ns, ElementsAre(700, 190));
  EXPECT_THAT(workload.profiled_blocks, ElementsAre("17", "lds"));
  EXPECT_EQ(workload.devices[0].Fact("num_hbm_channels"), 128);
}

TEST_F(Long, DurationsDoNotDependOnWhichCountersAreWanted) {
  EXPECT_THAT(Durations(ImportWorkload(Path(), Wanting("SQ_LEVEL_WAVES_ACCUM"))),
              ElementsAre(100, 400));
}

TEST_F(Long, SeparatesPassesThatAreStackedInOneFile) {
  Write("pmc_perf.csv", Read(kFirst) + Read(kSecond).substr(Read(kSecond).find('\n')));
  Remove(kFirst);
  Remove(kSecond);
  EXPECT_EQ(ImportAndCheck().passes.size(), 2);
}

TEST_F(Long, ReadsGzippedFilesAndCountsFromOneInNewVersions) {
  for (const std::string_view file : {kFirst, kSecond}) {
    Gzip(Path() / Format("{}.gz", file), Read(file));
    Remove(file);
  }
  Gzip(Path() / "kernel_symbols_pmc_perf_0.csv.gz", "Kernel_Name,Kernel_Short_Name\n");
  EXPECT_THAT(Ids(ImportAndCheck()), ElementsAre(1, 2));

  CutOff(Format("{}.gz", kFirst), 12);
  const Workload cut = ImportWorkload(Path());
  EXPECT_THAT(Values(cut, "TCC_MISS_sum"), ElementsAre(10, kNone));
  EXPECT_THAT(Notes(cut, "cut_off"), HasSubstr("ends early"));
}

TEST_F(Long, APassThatIsThereBothPlainAndGzippedCountsOnce) {
  Gzip(Path() / Format("{}.gz", kSecond), Read(kSecond));
  EXPECT_EQ(ImportAndCheck().passes.size(), 2);
}

TEST_F(Long, MultiplexedCountersStayWithTheLaunchesThatMeasuredThem) {
  Remove(kSecond);
  Write(
      kFirst,
      "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value\n"
      "0,k,64,100,200,SQ_WAVES,1\n1,k,64,300,400,SQ_INSTS,20\n2,k,64,500,600,SQ_WAVES,3\n");
  // What `analyze` leaves beside it, with the gaps filled in.
  Write("pmc_perf.csv", "Dispatch_ID,Kernel_Name,Grid_Size,SQ_WAVES,SQ_INSTS\n0,k,64,1,20\n");
  const Workload workload = ImportWorkload(Path());
  EXPECT_EQ(workload.class_count, 1);
  ASSERT_EQ(workload.passes.size(), 2);
  EXPECT_THAT(workload.passes[0].dispatches, ElementsAre(0, 2));
  EXPECT_THAT(Values(workload, "SQ_INSTS"), ElementsAre(kNone, 20, kNone));
}

TEST(Collector, AddsUpInstancesAndNeverAPartOfThem) {
  const Sample sample("formats/collector");
  const Workload workload = ImportWorkload(sample.Path());
  EXPECT_THAT(Values(workload, "SQ_WAVES"), ElementsAre(16, 22));
  EXPECT_THAT(Durations(workload), ElementsAre(100, 300));
  EXPECT_THAT(Ids(workload), ElementsAre(1, 2));
  EXPECT_EQ(workload.dispatches[0].gpu_id, 1);
  EXPECT_EQ(workload.shapes[workload.dispatches[0].shape].vgprs, 8);

  sample.Replace("counters_pmc_perf_0_41.csv", "1,3,7,0,5,SQ_WAVES,9\n", "");
  EXPECT_THAT(Values(ImportWorkload(sample.Path()), "SQ_WAVES"), ElementsAre(kNone, 22));
  EXPECT_THAT(Notes(ImportWorkload(sample.Path()), "partial_sums"), HasSubstr("1 value"));

  Gzip(sample.Path() / "counters_pmc_perf_0_41.csv.gz", sample.Read("counters_pmc_perf_0_41.csv"));
  sample.Remove("counters_pmc_perf_0_41.csv");
  EXPECT_THAT(Durations(ImportWorkload(sample.Path())), ElementsAre(100, 300));
}

class Search : public testing::Test, public TempFolder {
 protected:
  void Put(std::string_view relative) const {
    fs::create_directories(Path() / relative);
    fs::copy(SourcePath("tests/fixtures/synthetic-mi200"), Path() / relative,
             fs::copy_options::recursive);
  }
};

TEST_F(Search, FindsTheOneRecordingBelowAFolder) {
  Put("workloads/app/MI200");
  Write("notes.csv", "a,b\n1,2\n");
  fs::create_directory_symlink(Path(), Path() / "workloads/loop");
  EXPECT_EQ(ImportWorkload(Path()).source, Path() / "workloads/app/MI200");
  EXPECT_EQ(ImportWorkload(Path() / "workloads/app/MI200/pmc_perf.csv").passes.size(), 2);
}

TEST_F(Search, ListsSeveralRecordingsAndSaysWhenThereIsNone) {
  EXPECT_THAT(ImportError(Path()), HasSubstr("holds no recording"));
  EXPECT_THAT(ImportError(Path() / "absent"), HasSubstr("No such file"));
  Put("1024");
  Put("2048");
  EXPECT_THAT(ImportError(Path()),
              AllOf(HasSubstr("2 different runs"), HasSubstr("/1024"), HasSubstr("/2048")));
}

TEST_F(Search, CombinesRanksAndLeavesOutOneThatFailed) {
  for (const char* rank : {"0", "1", "2"}) Put(rank);
  Write("1/pmc_perf.csv", "");
  const Workload workload = ImportWorkload(Path());
  EXPECT_THAT(Ids(workload), ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_EQ(workload.dispatches[3].rank, 2);
  EXPECT_THAT(Notes(workload, "durations_rejoined"), HasSubstr("Rank 0 and 1 more: "));
  EXPECT_EQ(workload.kernels.size(), 2);
  EXPECT_EQ(workload.passes.size(), 2);
  EXPECT_THAT(Values(workload, "TCC_HIT_sum"), ElementsAre(30, 900, 0, 30, 900, 0));
  EXPECT_THAT(Notes(workload, "unreadable_rank"),
              AllOf(HasSubstr("Rank 1"), Not(HasSubstr("Rank 2"))));
}

}  // namespace
}  // namespace ridge::test
