#include <gmock/gmock.h>

#include "base/file.hpp"
#include "import/import.hpp"
#include "store/workload/faults.hpp"
#include "store/workload/merge.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"
#include "support/run_ridge.hpp"
#include "support/workload_builder.hpp"
#include "view/export/compute_folder.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Merge, PairsLaunchesAndKeepsEachPassWithItsOwnTimes) {
  WorkloadBuilder first;
  first.Launch("a", 100, {{"SQ_WAVES", 1}}).Launch("b", kUnknown, {{"SQ_WAVES", 2}});
  first.Get().profiled_blocks = {"7"};
  WorkloadBuilder second;
  second.Launch("b", 250, {{"SQ_WAVES", 3}, {"SQ_INSTS", 20}})
      .Launch("a", 150, {{"SQ_WAVES", 4}, {"SQ_INSTS", 10}});
  second.Get().profiled_blocks = {"7", "10"};
  const Workload merged = MergeWorkloads({first.Get(), second.Get()});
  EXPECT_THAT(Durations(merged), ElementsAre(100, 250));
  EXPECT_THAT(Values(merged, "SQ_WAVES"), ElementsAre(1, 2));
  EXPECT_THAT(Values(merged, "SQ_INSTS"), ElementsAre(10, 20));
  ASSERT_EQ(merged.passes.size(), 2);
  EXPECT_THAT(merged.passes[1].Find("SQ_WAVES")->values, ElementsAre(3, 4));
  EXPECT_THAT(merged.passes[1].duration_ns, ElementsAre(250, 150));
  EXPECT_THAT(merged.profiled_blocks, ElementsAre("7", "10"));
  EXPECT_EQ(Notes(merged), "");
}

TEST(Merge, MoreLaunchesAreNoConflictAndAreKept) {
  WorkloadBuilder first;
  first.Launch("a", 100, {{"SQ_WAVES", 1}});
  WorkloadBuilder second;
  second.Launch("a", 110, {{"SQ_INSTS", 10}}).Launch("a", 120, {{"SQ_INSTS", 20}});
  const Workload merged = MergeWorkloads({first.Get(), second.Get()});
  EXPECT_EQ(FirstFault(merged), "");
  EXPECT_THAT(Ids(merged), ElementsAre(0, 1));
  EXPECT_THAT(Values(merged, "SQ_WAVES"), ElementsAre(1, kNone));
  EXPECT_THAT(Values(merged, "SQ_INSTS"), ElementsAre(10, 20));
  EXPECT_THAT(Notes(merged, "unmatched_dispatches"), HasSubstr("profile 2 has 1 dispatch"));
}

TEST(Merge, RefusesAnotherChipKernelSetOrShape) {
  const Workload base = WorkloadBuilder().Launch("a", 100).Get();
  const auto error_with = [&](const Workload& other) {
    return ErrorOf([&] { MergeWorkloads({base, other}); });
  };
  EXPECT_THAT(error_with(WorkloadBuilder("gfx942").Launch("a", 100).Get()),
              HasSubstr("different chips"));
  EXPECT_THAT(error_with(WorkloadBuilder().Launch("a", 100).Launch("extra", 100).Get()),
              AllOf(HasSubstr("different kernels"), HasSubstr("extra")));
  Workload larger = base;
  larger.shapes[0].grid_size *= 2;
  EXPECT_THAT(error_with(larger), HasSubstr("different launch shapes"));
}

TEST(MergeCommand, CombinesRecordedBlocks) {
  SKIP_WITHOUT_SHARED_DATA();
  const TempFolder folder;
  const fs::path sq = SharedPath("workloads/vcopy-mi200-only-sq");
  const fs::path tcc = SharedPath("workloads/vcopy-mi200-only-tcc");
  ASSERT_EQ(RunRidge({"merge", sq, tcc, "-o", "both"}, folder.Path()).status, 0);
  const Workload merged = ImportWorkload(folder.Path() / "both");
  EXPECT_EQ(Durations(merged), Durations(ImportWorkload(sq)));
  EXPECT_THAT(Values(merged, "SQ_INSTS_VALU"),
              AllOf(Values(ImportWorkload(sq), "SQ_INSTS_VALU"), Not(testing::Contains(kNone))));
  EXPECT_THAT(Values(merged, "TCC_HIT_sum"),
              AllOf(Values(ImportWorkload(tcc), "TCC_HIT_sum"), Not(testing::Contains(kNone))));
}

class Commands : public testing::Test, public TempFolder {
 protected:
  [[nodiscard]] Outcome Export(const std::string& format, const std::string& target,
                               std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"export", "-p", input.Path(), "--format", format, "-o", target});
    return RunRidge(more, Path());
  }
  [[nodiscard]] std::string Read(std::string_view file) const {
    return ReadSmallFile(Path() / file);
  }

  Sample input{"synthetic-mi200"};
};

TEST_F(Commands, DispatchesHasARowForEachSelectedLaunch) {
  ASSERT_EQ(Export("dispatches", "d.csv", {"-k", "copy", "-b", "l2.hit_rate"}).status, 0);
  EXPECT_EQ(Read("d.csv"),
            "dispatch_id,kernel,rank,process,gpu_id,ranges,start_ns,end_ns,duration_ns,duration_is_"
            "estimate,grid_size,"
            "workgroup_size,lds_bytes,scratch_bytes,vgprs,agprs,sgprs,l2.hit_rate (percent)\n"
            "0,\"copy(float*, float "
            "const*)\",0,0,2,,9007199254740993,9007199254750993,10000,0,65536,256,0,0,8,0,16,75\n"
            "2,\"copy(float*, float "
            "const*)\",0,0,2,,9007199254900001,9007199254920001,20000,0,65536,256,0,0,8,0,16,0\n");
  ASSERT_EQ(Export("dispatches", "all.csv").status, 0);
  EXPECT_THAT(Read("all.csv"),
              AllOf(HasSubstr(",SQ_INST_LEVEL_VMEM_ACCUM\n"), HasSubstr(",1400000\n")));
}

TEST_F(Commands, AKernelNameIsNoFormulaAndReadsBack) {
  input.Remove("timestamps.csv");
  input.Replace("pmc_perf.csv", "void gemm", "=cmd");
  ASSERT_EQ(Export("dispatches", "d.csv").status, 0);
  ASSERT_EQ(Export("rocprof-compute", "out").status, 0);
  EXPECT_THAT(Read("d.csv"), HasSubstr("\"'=cmd"));
  EXPECT_THAT(Read("out/pmc_perf.csv"), HasSubstr("\"'=cmd"));
  EXPECT_THAT(ImportWorkload(Path() / "out").kernels[1].name, StartsWith("=cmd"));
}

TEST_F(Commands, ARocprofComputeFolderReadsBackToTheSameReport) {
  ASSERT_EQ(Export("rocprof-compute", "out").status, 0);
  const auto report = [&](const fs::path& path) {
    return RunRidge({"analyze", "-p", path, "-b", "0", "2", "11", "17"}).out;
  };
  EXPECT_THAT(report(input.Path()), HasSubstr("gemm"));
  EXPECT_EQ(report(Path() / "out"), report(input.Path()));
  EXPECT_EQ(Notes(ImportWorkload(Path() / "out")), "");
  EXPECT_THAT(Read("out/pmc_perf.csv"),
              AllOf(HasSubstr("TCC_EA_RDREQ_sum"), Not(HasSubstr("ACCUM"))));
  EXPECT_THAT(Read("out/SQ_INST_LEVEL_VMEM.csv"), HasSubstr("SQ_ACCUM_PREV_HIRES"));
}

TEST_F(Commands, HostAndCommandLeaveOnlyOnRequest) {
  ASSERT_EQ(Export("rocprof-compute", "out").status, 0);
  EXPECT_THAT(Read("out/sysinfo.csv"), AllOf(Not(HasSubstr("node7")), Not(HasSubstr("./app"))));
  ASSERT_EQ(Export("rocprof-compute", "out", {"--with-private", "--overwrite"}).status, 0);
  EXPECT_THAT(Read("out/sysinfo.csv"), AllOf(HasSubstr("node7"), HasSubstr("./app")));
}

TEST_F(Commands, NothingIsOverwrittenUnaskedAndNoInputEver) {
  Write("d.csv", "mine");
  Write("documents/thesis.txt", "mine");
  EXPECT_THAT(Export("dispatches", "d.csv").err, HasSubstr("--overwrite"));
  EXPECT_THAT(Export("rocprof-compute", "documents", {"--overwrite"}).err,
              HasSubstr("holds other files"));
  EXPECT_THAT(
      RunRidge({"merge", input.Path(), input.Path(), "-o", "documents", "--overwrite"}, Path()).err,
      HasSubstr("holds other files"));
  EXPECT_EQ(Read("d.csv") + Read("documents/thesis.txt"), "minemine");
  EXPECT_THAT(Export("dispatches", input.Path() / "pmc_perf.csv", {"--overwrite"}).err,
              HasSubstr("would change the workload"));
  EXPECT_THAT(RunRidge({"merge", input.Path(), input.Path(), "-o", input.Path() / "merged"}).err,
              HasSubstr("would change the workload"));
  EXPECT_EQ(RunRidge({"merge", input.Path(), "-o", "alone"}, Path()).status, 2);
  EXPECT_THAT(RunRidge({"export", "-p", input.Path(), "--format", "chrome", "-o", "-"}, Path()).err,
              HasSubstr("cannot go to a pipe"));
}

TEST(ComputeFolder, RefusesSeveralKindsOfGpu) {
  WorkloadBuilder builder;
  builder.Launch("k", 100).Launch("k", 100).Latest().gpu_id = 1;
  builder.Get().devices.push_back({.id = 1, .arch = "gfx942"});
  const TempFolder folder;
  EXPECT_THAT(ErrorOf([&] { WriteComputeFolder(builder.Get(), folder.Path()); }),
              HasSubstr("--gpu-id"));
}

TEST(ComputeFolder, WritesNoEstimateAsMeasuredAndKeepsTheClasses) {
  WorkloadBuilder builder;
  builder.Launch("k", 100).Counted(0, {{"SQ_WAVES", 4}}).InClass(0).Latest().duration_from_class =
      true;
  builder.Launch("k", 100.25).Counted(1, {{"SQ_INSTS", 40}}).InClass(0);
  builder.Launch("k", 100).InClass(1);
  const TempFolder folder;
  const std::vector<Note> notes = WriteComputeFolder(builder.Get(), folder.Path());
  ASSERT_EQ(notes.size(), 2);
  EXPECT_THAT(notes[0].message, HasSubstr("1 of 3 dispatches is an estimate"));
  EXPECT_THAT(notes[1].message, HasSubstr("Only measured counters"));
  EXPECT_THAT(ReadSmallFile(folder.Path() / "pmc_perf.csv"), HasSubstr(",0,100,0,100,4,\n"));

  const Workload back = ImportWorkload(folder.Path());
  EXPECT_THAT(Durations(back), ElementsAre(100, 100.25, 100));
  EXPECT_THAT(Values(back, "SQ_INSTS"), ElementsAre(kNone, 40, kNone));
  EXPECT_TRUE(back.dispatches[0].duration_from_class);
  EXPECT_EQ(back.passes.size(), 2);
  EXPECT_EQ(back.class_count, 2);
  EXPECT_EQ(back.dispatches[2].launch_class, 1);
}

}  // namespace
}  // namespace ridge::test
