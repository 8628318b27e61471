// Nsight Systems and RPD.

#include <cmath>
#include <cstdlib>

#include <gmock/gmock.h>

#include "import/discovery.hpp"
#include "store/timeline/call_sites.hpp"
#include "support/databases.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using timeline::Event;
using timeline::EventKind;

constexpr int64_t kSessionStartNs = 1'700'000'000'000'000'000;

std::vector<std::string> Each(const std::vector<Event>& events,
                              const std::function<std::string(const Event&)>& describe) {
  std::vector<std::string> lines(events.size());
  std::ranges::transform(events, lines.begin(), describe);
  return lines;
}

std::vector<std::string> Lines(const TracedEvents& events) {
  return Each(events.Of(EventKind::kKernel),
              [&](const Event& kernel) { return timeline::LineOf(events.Tables(), kernel.site); });
}

std::vector<std::string> Stacks(const TracedEvents& events, EventKind kind) {
  return Each(events.Of(kind), [&](const Event& event) {
    return Format("{} {}", Join(events.Tables().NamesOfStack(event.stack), "/"),
                  event.value + static_cast<double>(event.duration_ns));
  });
}

// With " waits" after those that do.
std::vector<std::string> Calls(const TracedEvents& events) {
  return Each(events.Calls(), [&](const Event& call) {
    return events.Tables().Names()[call.name] + (call.kind == EventKind::kWait ? " waits" : "");
  });
}

class Nsys : public testing::Test {
 protected:
  fs::path Export(const std::string& edits = "", const std::string& name = "") {
    return MakeSampleDatabase(
        folder_.Path() / (name.empty() ? Format("{}.sqlite", ++count_) : name), "nsys/report.sql",
        edits);
  }

  TempFolder folder_;
  int count_ = 0;
};

TEST_F(Nsys, KernelsHaveTheirShapesRangesAndTheMachinesGpus) {
  const Workload workload = ImportWorkload(Export("", "no extension"));
  EXPECT_THAT(ShortNames(workload), ElementsAre("scale", "gemm", "scale"));
  EXPECT_THAT(Durations(workload), ElementsAre(8000, 30000, 20000));
  const std::vector<Dispatch>& launches = workload.dispatches;
  EXPECT_EQ(launches[0].start_ns, kSessionStartNs + 10000);
  const LaunchShape& shape = workload.shapes[launches[0].shape];
  EXPECT_THAT((std::vector{shape.grid_size, shape.workgroup_size, shape.lds_bytes,
                           shape.scratch_bytes, shape.vgprs}),
              ElementsAre(16384, 128, 1280, 16, 32));
  EXPECT_EQ(workload.shapes[launches[2].shape].grid_size, 32);
  EXPECT_THAT(workload.range_stacks[launches[0].ranges], ElementsAre("load", "solve"));
  EXPECT_THAT(workload.range_stacks[launches[1].ranges], ElementsAre("aten::mm"));
  EXPECT_THAT(workload.range_stacks[launches[2].ranges], ElementsAre("rest"));
  ASSERT_EQ(workload.devices.size(), 2);
  const Device& gpu = workload.devices[1];
  EXPECT_EQ(launches[1].gpu_id, 1);
  EXPECT_EQ(Format("{} {} {}", gpu.id, gpu.model, gpu.arch), "1 H100 sm_90");
  EXPECT_EQ(gpu.Fact("cu_per_gpu"), 114);
  EXPECT_EQ(gpu.Fact("max_sclk"), 1755);
  EXPECT_THAT(Notes(workload), Not(HasSubstr("warned")));
}

TEST_F(Nsys, WorkIsTiedToItsCalls) {
  const TracedEvents events(Export("DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE nameId = 13"));
  EXPECT_THAT(
      events.WorkInWords(),
      ElementsAre("GPU 0 queue 7: Host to device, 2000 ns, 4096 bytes, pageable, by cudaMemcpy",
                  "GPU 0 queue 7: scale(float *), 8000 ns, by cudaLaunchKernel",
                  HasSubstr("GPU 1 queue 7: gemm(float *), 30000 ns"),
                  "GPU 0 queue 7: Fill, 1000 ns, 512 bytes, by cudaMemsetAsync",
                  "GPU 0 queue 13: scale(float *), 20000 ns, node, by cudaGraphLaunch",
                  HasSubstr("GPU 0 queue 0: Migration to host, 500 ns, 8192 bytes")));
  EXPECT_THAT(Calls(events),
              ElementsAre("cudaMemcpy", "cudaLaunchKernel", "cudaMemsetAsync", "cudaGraphLaunch",
                          "cudaDeviceSynchronize waits", "MPI_Waitall"));
}

TEST_F(Nsys, RangesMarksAndCounters) {
  const TracedEvents events(Export());
  const timeline::Tables& tables = events.Tables();
  EXPECT_THAT(Each(events.Of(EventKind::kRange),
                   [&](const Event& range) {
                     return Format("{}: {} {} {}{}", tables.TrackLabel(range.track),
                                   tables.Names()[range.name], range.duration_ns,
                                   tables.Names()[range.detail],
                                   range.flags & timeline::kUnfinished ? "unfinished" : "");
                   }),
              ElementsAre("Process: load 19800 ", "main 100: solve 4000 domain: solver",
                          "Thread 200: aten::mm 1200 ", "main 100: rest 79500 unfinished"));
  EXPECT_THAT(events.Names(events.Of(EventKind::kMark)), ElementsAre("saved"));
  EXPECT_THAT(events.Levels("GPU 0 memory in use"), ElementsAre(4096, 5096, 1000));
  EXPECT_THAT(events.Levels("GPU 1 GPC Clock Frequency"), ElementsAre(1755, 2500));
  EXPECT_THAT(events.Levels("GPU 1 SMs Active"), ElementsAre(0, 87));
}

TEST_F(Nsys, CallSitesComeFromCallChainsAndOperators) {
  const TracedEvents events(Export());
  EXPECT_THAT(Lines(events), ElementsAre("relax(int)", "", ""));
  const timeline::Operator mm = OperatorOf(events.Tables(), events.Of(EventKind::kKernel)[1]);
  EXPECT_EQ(mm.name + ' ' + mm.shapes, "aten::mm [4, 8], [8, 2]");
}

TEST_F(Nsys, ABackwardNodeLiesBelowItsForwardOperator) {
  const TracedEvents events(
      Export("INSERT INTO NVTX_EVENTS(start, [end], eventType, text, globalTid) VALUES"
             " (100, 200, 59, 'aten::relu, seq = 8, op_id = 1', 281476654432357),"
             " (20900, 22100, 59, 'ReluBackward0, seq = 8, op_id = 2', 281476654432356)"));
  EXPECT_THAT(events.Tables().NamesOfStack(events.Of(EventKind::kKernel)[2].site),
              ElementsAre("aten::relu", "ReluBackward0"));
}

TEST_F(Nsys, OldExportsNumberCallChainsFromZeroAndHaveMpiAsRanges) {
  const TracedEvents events(
      Export("UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = callchainId - 1;"
             "UPDATE NVTX_EVENTS SET text = 'MPI' WHERE eventType = 75;"
             "INSERT INTO NVTX_EVENTS(eventType, text, globalTid) VALUES (39, 'MPI Rank 4', "
             "281476654432356)"));
  EXPECT_THAT(Lines(events), ElementsAre("relax(int)", "", ""));
  EXPECT_THAT(Calls(events), testing::Contains("solve"));
  EXPECT_EQ(events.Tables().Processes()[0].rank, 4);
}

TEST_F(Nsys, TheCpusSide) {
  const TracedEvents events(Export());
  // The usual gap between samples is 1,000 ns.
  EXPECT_THAT(Stacks(events, EventKind::kSample),
              ElementsAre("main/relax(int) 1000", "relax(int) 1000", "main/[libc.so.6] 1500",
                          "main 1000", "main 1000"));
  EXPECT_THAT(Stacks(events, EventKind::kLockWait), ElementsAre("relax(int) 3000"));
  EXPECT_THAT(Stacks(events, EventKind::kConditionWait), ElementsAre("worker/poll 85000"));
  EXPECT_THAT(Each(events.Of(EventKind::kOffCpu),
                   [](const Event& off) { return Format("{} {}", off.duration_ns, off.flags); }),
              ElementsAre("29000 0", Format("500 {}", timeline::kPreempted)));
}

TEST_F(Nsys, PythonsStacksJoinTheNativeOnes) {
  const auto mark = [](int time, const char* kind, int line) {
    return Format(
        R"(INSERT INTO NVTX_EVENTS(start, eventType, globalTid, jsonText) VALUES ({}, 34,
           281476654432356, '{{"Python {}":{{"Thread state":"Running","Frames":[
           {{"Function":50,"File":51,"Line":{}}},{{"Function":52,"File":51,"Line":9}}]}}}}');)",
        time, kind, line);
  };
  const std::string python =
      "CREATE TABLE NVTX_PAYLOAD_SCHEMAS(name);"
      "INSERT INTO NVTX_PAYLOAD_SCHEMAS VALUES ('Python Periodic Sampling');"
      "INSERT INTO StringIds VALUES (50, 'step'), (51, '/home/ann/t.py'), (52, '&lt;module&gt;');"
      "UPDATE StringIds SET value = '_PyEval_EvalFrameDefault' WHERE id = 21;"
      "DELETE FROM CUDA_CALLCHAINS;" +
      mark(6500, "Backtrace on CUDA", 4) + mark(61900, "Periodic Sampling", 5) +
      mark(62900, "Periodic Sampling", 6);
  const TracedEvents events(Export(python));
  EXPECT_THAT(Lines(events), ElementsAre("t.py:4", "", ""));
  EXPECT_EQ(Stacks(events, EventKind::kSample)[0],
            "<module> (t.py:9)/step (t.py:5)/relax(int) 1000");
  EXPECT_THAT(events.Names(events.Of(EventKind::kMark)), ElementsAre("saved"));
  EXPECT_THAT(
      Stacks(TracedEvents(Export(python + "DROP TABLE COMPOSITE_EVENTS")), EventKind::kSample),
      ElementsAre("<module> (t.py:9)/step (t.py:5) 1000", "<module> (t.py:9)/step (t.py:6) 1000"));
  EXPECT_THAT(Notes(ImportWorkload(Export(python + "UPDATE NVTX_EVENTS SET jsonText = NULL"))),
              HasSubstr("--include-json true"));
}

TEST_F(Nsys, AGraphWithoutItsKernelsCountsAsOneAndSaysSo) {
  const Workload workload =
      ImportWorkload(Export("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; CREATE TABLE "
                            "CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT"
                            " 30000 start, 55000 [end], 0 deviceId, 4 correlationId, "
                            "281476654432256 globalPid, 2 graphId"));
  EXPECT_THAT(ShortNames(workload), ElementsAre("cuda_graph_2"));
  EXPECT_THAT(Durations(workload), ElementsAre(25000));
  EXPECT_THAT(Notes(workload, "whole_graphs"), HasSubstr("--cuda-graph-trace=node"));
}

TEST_F(Nsys, OldSchemasAndMissingTables) {
  const Workload old = ImportWorkload(
      Export("DROP TABLE TARGET_INFO_CUDA_DEVICE; DROP TABLE TARGET_INFO_GPU;"
             "DROP TABLE TARGET_INFO_SESSION_START_TIME; UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET "
             "start = -50;"
             "CREATE TABLE TARGET_INFO_CUDA_GPU AS SELECT 0 deviceId, 'Tesla V100-SXM2' name,"
             " 80 numMultiprocessors, 7 computeCapabilityMajor, 0 computeCapabilityMinor;"
             "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP graphNodeId;"
             "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP demangledName"));
  EXPECT_THAT(Durations(old), ElementsAre(8000, 30000, 20000));
  EXPECT_EQ(old.devices[0].model + ' ' + old.devices[0].arch, "V100 sm_70");
  EXPECT_EQ(old.devices[0].Fact("cu_per_gpu"), 80);
  EXPECT_EQ(Notes(old, "damaged_events"), "");
  const Workload reordered = ImportWorkload(
      Export("DROP TABLE TARGET_INFO_CUDA_DEVICE; UPDATE TARGET_INFO_GPU SET cuDevice = 2 - id"));
  EXPECT_EQ(reordered.dispatches[0].gpu_id, 2);
}

TEST_F(Nsys, ARowWithoutItsFullNameHasItsShortOne) {
  const Workload workload = ImportWorkload(
      Export("INSERT INTO StringIds VALUES (9001, 'brief'); UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET "
             "demangledName = NULL, shortName = 9001 WHERE [end] - start = 8000"));
  EXPECT_EQ(ShortNames(workload).at(0), "brief");
  EXPECT_EQ(ShortNames(workload).at(1), ShortNames(ImportWorkload(Export())).at(1));
}

TEST_F(Nsys, WithoutKernelsItOpensAndSaysSo) {
  const Workload workload = ImportWorkload(Export("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL"));
  EXPECT_THAT(workload.dispatches, IsEmpty());
  EXPECT_THAT(Notes(workload, "no_kernels"), HasSubstr("--trace=cuda"));
  std::string edits;
  for (const char* table :
       {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_MEMCPY",
        "CUPTI_ACTIVITY_KIND_MEMSET", "OSRT_API", "NVTX_EVENTS", "GPU_METRICS", "COMPOSITE_EVENTS",
        "SCHED_EVENTS", "MPI_START_WAIT_EVENTS", "CUDA_GPU_MEMORY_USAGE_EVENTS"}) {
    edits += Format("DROP TABLE {};", table);
  }
  EXPECT_THAT(Notes(ImportWorkload(Export(edits))),
              AllOf(HasSubstr("no kernels"), HasSubstr("Not all CUDA events")));
}

TEST_F(Nsys, LossesAndDisturbancesAreNoted) {
  const Workload workload = ImportWorkload(Export(
      "UPDATE DIAGNOSTIC_EVENT SET globalPid = 281476654432256;"
      "INSERT INTO DIAGNOSTIC_EVENT VALUES (2, 'Some events (\t25) were lost. See /x', 0);"
      "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET [end] = 0 WHERE shortName = 4;"
      "CREATE TABLE PROFILER_OVERHEAD AS SELECT 0 start, 15700 [end], 281476654432356 globalTid"));
  EXPECT_THAT(Durations(workload), ElementsAre(8000, 20000));
  EXPECT_THAT(Notes(workload, "damaged_events"), HasSubstr("1 event"));
  EXPECT_THAT(Notes(workload, "partial_recording"),
              AllOf(HasSubstr("Not all CUDA events"), HasSubstr("\"Some events (25) were lost\"")));
  // 13,700 of the 68,500 ns from the first copy to the end of the last.
  EXPECT_THAT(Notes(workload, "profiler_overhead"), HasSubstr("for 20%"));
}

TEST_F(Nsys, RanksComeFromMpiOrTheEnvironment) {
  const auto rank = [&](const std::string& environment, const std::string& edits = "") {
    return FindRecordings(Export(
        Format("UPDATE TARGET_INFO_SYSTEM_ENV SET value = '{}';{}", environment, edits)))[0]
        .stated_rank;
  };
  EXPECT_EQ(rank("LOCAL_RANK=1;RANK=5;WORLD_SIZE=8"), 5);
  EXPECT_EQ(rank("SLURM_JOB_ID=9;SLURM_PROCID=0;SLURM_NTASKS=4"), std::nullopt);
  EXPECT_EQ(rank("",
                 "INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', "
                 "'OMPI_COMM_WORLD_RANK=\"3\"')"),
            3);
  const std::string mpi =
      "CREATE TABLE MPI_RANKS(globalTid, rank); INSERT INTO MPI_RANKS VALUES (281476654432356, 6)";
  EXPECT_EQ(rank("PMI_RANK=1", mpi), 6);
  const fs::path both = Export(mpi + ", (281478332154056, 7)");
  EXPECT_EQ(FindRecordings(both)[0].stated_rank, std::nullopt);
  EXPECT_EQ(ImportWorkload(both).dispatches[1].rank, 7);
}

TEST_F(Nsys, LaunchesWithNoKernelGetANote) {
  const Workload workload =
      ImportWorkload(Export("DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid = 1"));
  EXPECT_THAT(Notes(workload, "partial_recording"), HasSubstr("has no kernel"));
  EXPECT_TRUE(workload.timeline->GetFacts().omits_gpu_work);
}

TEST_F(Nsys, AFolderStandsForTheExportAndNamesWhatItPassesOver) {
  Export("", "run/report.sqlite");
  folder_.Write("run/report.qdrep", "NVIDIA Tegra Profiler Report 1.");
  EXPECT_EQ(ImportWorkload(folder_.Path() / "run").dispatches.size(), 3);
  folder_.Write("run/t.json", R"([{"ph": "X", "name": "step", "ts": 1, "dur": 1}])");
  EXPECT_THAT(Notes(ImportWorkload(folder_.Path() / "run")),
              HasSubstr("1 recording of another kind, such as a .sqlite file"));
}

TEST_F(Nsys, RanksInSeparateFilesShareAClock) {
  Export("", "job/rank0.sqlite");
  Export("UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 500",
         "job/rank1.sqlite");
  const Workload job = ImportWorkload(folder_.Path() / "job");
  ASSERT_EQ(job.dispatches.size(), 6);
  EXPECT_EQ(job.dispatches[3].rank, 1);
  EXPECT_EQ(job.dispatches[3].start_ns - job.dispatches[0].start_ns, 500);
  // As --ts-normalize writes them.
  const Workload normalized = ImportWorkload(Export(
      Format("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = start + {0}, [end] = [end] + {0}",
             kSessionStartNs)));
  EXPECT_EQ(normalized.dispatches[0].start_ns, kSessionStartNs + 10000);
}

TEST_F(Nsys, RefusesWhatIsPastItsLimitsOrCutOff) {
  const std::string numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n";
  const auto error = [](const fs::path& path) { return ErrorOf([&] { ImportWorkload(path); }); };
  EXPECT_THAT(error(Export("INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET(deviceId) " + numbers +
                           " LIMIT 1025) SELECT i FROM n")),
              HasSubstr("limit of 1024 GPUs"));
  EXPECT_THAT(error(Export("DROP TABLE OSRT_API; CREATE VIEW OSRT_API AS " + numbers +
                           ") SELECT i start FROM n WHERE i < 0")),
              HasSubstr("more work than the limit"));
  const fs::path cut = Export();
  fs::resize_file(cut, fs::file_size(cut) / 2);
  EXPECT_THAT(error(cut), HasSubstr("copy or record it again"));
}

// A script stands in for nsys.
class NsysReport : public Nsys {
 protected:
  void SetUp() override { setenv("PATH", (folder_.Path() / "bin").c_str(), 1); }
  void TearDown() override { setenv("PATH", path_.c_str(), 1); }

  void Install(const std::string& script) {
    fs::permissions(folder_.Write("bin/nsys", Format("#!/bin/sh\nPATH='{}'\n{}", path_, script)),
                    fs::perms::owner_all);
  }
  std::string Refusal() {
    return ErrorOf([&] { ImportWorkload(report_); });
  }

  const std::string path_ = std::getenv("PATH");
  const fs::path report_ =
      folder_.Write("in/it's $a.nsys-rep",
                    std::string("NVIDIA Tegra Profiler Report 1.\n") + '\0' + "PMI_RANK=2" + '\0');
};

TEST_F(NsysReport, WithoutNsysTheErrorHasTheCommand) {
  EXPECT_THAT(Refusal(),
              HasSubstr(Format(R"(nsys export --type sqlite --output '{0}/in/it'\''s $a.sqlite' )"
                               R"('{0}/in/it'\''s $a.nsys-rep')",
                               folder_.Path().string())));
  EXPECT_EQ(FindRecordings(report_.parent_path())[0].stated_rank, 2);
}

TEST_F(NsysReport, IsExportedElsewhereAndNothingIsLeft) {
  const fs::path log = folder_.Path() / "output";
  Install(Format(R"([ "$1 $2 $3 $4" = "export --type sqlite --output" ] && [ -f "$6" ] &&
                    cp '{}' "$5" && printf %s "$5" > '{}')",
                 Export().string(), log.string()));
  EXPECT_THAT(Durations(ImportWorkload(report_)), ElementsAre(8000, 30000, 20000));
  EXPECT_FALSE(fs::exists(fs::path(ReadSmallFile(log)).parent_path()));
  EXPECT_EQ(std::distance(fs::directory_iterator(report_.parent_path()), {}), 1);
}

TEST_F(NsysReport, AFailureQuotesNsys) {
  Install(R"(printf '\r[=5%%  ]\r[==9%%  ]'; echo 'Error: too new.' >&2; exit 1)");
  EXPECT_THAT(Refusal(), AllOf(HasSubstr("\"Error: too new.\""), Not(HasSubstr("%"))));
}

TEST(Rpd, ReadsWorkCallsMarkersAndStacks) {
  const TempFolder folder;
  MakeSampleDatabase(folder.Path() / "trace.rpd", "rpd/trace.sql");
  const Workload workload = ImportWorkload(folder.Path());
  const TracedEvents events(workload.timeline);
  EXPECT_THAT(
      events.WorkInWords(),
      ElementsAre("GPU 2 queue 0: Host to device, 1000 ns, 4096 bytes, by hipMemcpyWithStream",
                  "GPU 2 queue 0: Host to device, 1500 ns, 0 bytes, by hipMemcpyWithStream",
                  "GPU 2 queue 0: scale(float*), 8000 ns, by hipLaunchKernel",
                  "GPU 2 queue 1: gemm(float*), 30000 ns, by hipExtModuleLaunchKernel"));
  EXPECT_THAT(Calls(events), ElementsAre("hipMemcpyWithStream", "hipLaunchKernel",
                                         "hipExtModuleLaunchKernel", "hipDeviceSynchronize waits"));
  EXPECT_THAT(events.Names(events.Of(EventKind::kRange)), ElementsAre("step"));
  EXPECT_THAT(events.Names(events.Of(EventKind::kMark)), ElementsAre("saved"));
  EXPECT_THAT(Lines(events), ElementsAre("main.hip:170", ""));
  EXPECT_THAT(events.Levels("rocm-smi GPU 0 clock"), ElementsAre(800, 1700));
  EXPECT_THAT(workload.range_stacks[workload.dispatches[0].ranges], ElementsAre("step"));
  // The first call takes workgroups, and the second work-items.
  EXPECT_EQ(workload.shapes[workload.dispatches[0].shape].grid_size, 64 * 2 * 128);
  EXPECT_EQ(workload.shapes[workload.dispatches[1].shape].grid_size, 1792 * 3);
  EXPECT_EQ(workload.devices[0].Vendor(), "amd");
}

TEST(Rpd, Schema3HasArgumentsApartAndTablesMayBeMissing) {
  const TempFolder folder;
  const Workload workload = ImportWorkload(MakeSampleDatabase(
      folder.Path() / "a.db", "rpd/trace.sql",
      "CREATE TABLE rocpd_ustring AS SELECT 20 id, 'aten::mul, op_id = 7' string;"
      "DROP TABLE rocpd_kernelapi; DROP TABLE rocpd_copyapi; DROP TABLE rocpd_stackframe"));
  const TracedEvents events(workload.timeline);
  EXPECT_THAT(Durations(workload), ElementsAre(8000, 30000));
  EXPECT_EQ(OperatorOf(events.Tables(), events.Of(EventKind::kKernel)[0]).name, "aten::mul");
  EXPECT_TRUE(std::isnan(workload.shapes[workload.dispatches[0].shape].grid_size));
}

}  // namespace
}  // namespace ridge::test
