// XLA's profiles, files of totals, and files that are no recording. All samples are synthetic.

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "import/discovery.hpp"
#include "import/import.hpp"
#include "store/timeline/call_sites.hpp"
#include "store/workload/faults.hpp"
#include "store/workload/merge.hpp"
#include "store/workload/only_totals.hpp"
#include "store/workload/selection.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"
#include "support/run_ridge.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using timeline::EventKind;

void Shell(const std::string& command, const fs::path& folder) {
  const Outcome outcome = RunProgram({"sh", "-c", command}, folder);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
}

std::string Refusal(const fs::path& path) {
  return ErrorOf([&] { ImportWorkload(path); });
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class XPlaneSample : public Sample {
 public:
  XPlaneSample() : Sample("formats/xplane") {}

  void Edit(std::string_view from, std::string_view to) const {
    Replace("node.textproto", from, to);
  }
  [[nodiscard]] fs::path Encode(const std::string& name = "node.xplane.pb") const {
    Shell(Format("protoc --encode=Space -I '{}' xplane_subset.proto < node.textproto > {}",
                 SourcePath("tests/import").string(), name),
          Path());
    return Path() / name;
  }
};

void ExpectTheStep(const fs::path& path) {
  const TracedEvents trace(path);
  EXPECT_THAT(trace.WorkInWords(),
              ElementsAre("GPU 1 stream 14: MemcpyH2D, 2000 ns, 4096 bytes, pageable, by MemcpyH2D",
                          "GPU 1 stream 13: loop_add_fusion, 7000 ns, by kernel launch",
                          "GPU 1 stream 13: Memset, 1000 ns, 64 bytes",
                          "GPU 1 stream 13: input_reduce_fusion, 3000 ns, node, by cuGraphLaunch"));
  EXPECT_EQ(trace.Tables().Processes().size(), 1);
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kWait)), ElementsAre("cuStreamSynchronize"));
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kRange)),
              testing::UnorderedElementsAre("train", "ProfilerStep#7"));
  const std::vector<timeline::Event> kernels = trace.Of(EventKind::kKernel);
  EXPECT_EQ(timeline::OperatorOf(trace.Tables(), kernels.at(0)).name, "add.1");
  EXPECT_EQ(timeline::ModuleOf(trace.Tables(), kernels.at(0).site), "jit_step");
  EXPECT_EQ(timeline::OperatorOf(trace.Tables(), kernels.at(1)).name, "input_reduce_fusion");

  const Workload workload = ImportWorkload(path);
  EXPECT_EQ(Notes(workload), "");
  const Dispatch& first = workload.dispatches.at(0);
  EXPECT_EQ(first.start_ns - workload.timeline->GetFacts().span.begin_ns, 21000);
  EXPECT_EQ(first.stream, 13);
  // Another thread launched it.
  EXPECT_THAT(workload.range_stacks[first.ranges], ElementsAre("ProfilerStep#7"));
  const LaunchShape& shape = workload.shapes[first.shape];
  EXPECT_THAT((std::array{shape.grid_size, shape.workgroup_size, shape.lds_bytes, shape.vgprs}),
              ElementsAre(64 * 2 * 128, 128, 128, 16));
}

TEST(Xla, AnXPlaneAndItsJsonMeanTheSame) {
  const XPlaneSample sample;
  ExpectTheStep(sample.Encode());
  ExpectTheStep(SourcePath("tests/fixtures/formats/xla-json"));
  const Workload workload = ImportWorkload(sample.Path());
  EXPECT_EQ(workload.dispatches.at(0).start_ns, 1'700'000'000'000'021'000);
  EXPECT_EQ(workload.DeviceOf(1).arch, "sm_90");
  EXPECT_EQ(workload.DeviceOf(1).Fact("cu_per_gpu"), 132);
  EXPECT_EQ(ImportWorkload(sample.Encode("wombat17.xplane.pb")).name, "HOST");
}

TEST(Xla, WorkIsKnownByItsDetailsWhateverIsNamedWhen) {
  const Sample sample("formats/xla-json");
  const std::string text = ReadSmallFile(fs::directory_iterator(sample.Path())->path());
  const size_t names = text.find('\n') + 1, events = text.find(R"({"ph": "X")");
  const std::string metadata = text.substr(names, events - names);
  const std::string unnamed = Replaced(text, metadata, "");
  ExpectTheStep(sample.Write("a.json", Replaced(unnamed, "{}]", metadata + "{}]")));
  for (const char* plane : {"/job:localhost/replica:0/task:0/device:GPU:1", "gpu 1"})
    ExpectTheStep(sample.Write("a.json", Replaced(text, "/device:GPU:1", plane)));
  for (const std::string& other :
       {Replaced(text, "Stream #13(Compute,Memset)", "Compute Stream"),
        Replaced(text, "/device:GPU:1", "Accelerator"),
        Replaced(text, R"("ph": "X", "pid": 2)", R"("ph": "X", "cat": "Op", "pid": 2)"),
        Replaced(unnamed, R"("tid": 99)", R"("tid": 3735928563)")}) {
    const Workload workload = ImportWorkload(sample.Write("a.json", other));
    EXPECT_THAT(Durations(workload), ElementsAre(7000, 3000)) << other;
    EXPECT_EQ(Notes(workload), "");
  }
}

TEST(Xla, RocmHasNoRegistersOrStrayOnes) {
  const XPlaneSample sample;
  sample.Edit("Nvidia", "AMD");
  sample.Edit("word: 12 number: 0", "word: 12 number: 4");
  sample.Edit("regs:16", "regs:2191500840");
  sample.Edit("regs:32", " group_mem:512");
  const Workload workload = ImportWorkload(sample.Encode());
  EXPECT_EQ(workload.DeviceOf(1).arch, "gfx942");
  const LaunchShape& stray = workload.shapes[workload.dispatches.at(0).shape];
  const LaunchShape& sound = workload.shapes[workload.dispatches.at(1).shape];
  EXPECT_EQ(stray.workgroup_size, 128);
  EXPECT_TRUE(std::isnan(stray.vgprs) && std::isnan(stray.lds_bytes) && std::isnan(sound.vgprs));
  EXPECT_EQ(sound.lds_bytes, 512);
}

TEST(Xla, AProfileOfATpuSaysSo) {
  const XPlaneSample sample;
  sample.Edit("/device:GPU:1", "/device:TPU:1");
  const Workload workload = ImportWorkload(sample.Encode());
  EXPECT_TRUE(workload.dispatches.empty());
  EXPECT_THAT(Notes(workload, "no_gpu_work"), HasSubstr("profile of a TPU"));
}

TEST(Xla, WholePlanesBeforeABreakAreUsed) {
  const XPlaneSample sample;
  const fs::path path = sample.Encode();
  sample.CutOff("node.xplane.pb", 200);
  const Workload workload = ImportWorkload(path);
  EXPECT_THAT(Durations(workload), ElementsAre(7000, 3000));
  EXPECT_THAT(Notes(workload, "cut_off"), HasSubstr("breaks off"));
  EXPECT_THAT(Refusal(sample.Write("big.pb", "\n\xff\xff\xff\xff\x7f\x12\x09/host:CPU")),
              HasSubstr("limit of 2 GiB"));
}

TEST(Xla, TheHostsOfARunAreItsRanks) {
  const XPlaneSample sample;
  const std::string bytes = ReadSmallFile(sample.Encode());
  sample.Write("plugins/profile/run/b10.xplane.pb", bytes);
  sample.Write("plugins/profile/run/b9.xplane.pb", bytes);
  const std::vector<Recording> found = FindRecordings(sample.Path() / "plugins");
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[1].path.filename(), "b10.xplane.pb");
  EXPECT_EQ(found[0].stated_rank, 0);
  EXPECT_EQ(found[1].stated_rank, 1);
}

// "scale: 2 in 80000 ns".
std::vector<std::string> Rows(const fs::path& path) {
  const Workload workload = ImportWorkload(path);
  EXPECT_TRUE(HasOnlyTotals(workload));
  EXPECT_EQ(FirstFault(workload), "");
  std::vector<std::string> rows = ShortNames(workload);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] += Format(": {} in {} ns", workload.totals.value_or(JobTotals()).kernels.at(i).count,
                      workload.dispatches[i].duration_ns);
  }
  return rows;
}

const auto kTwoKernels = ElementsAre("scale: 4 in 80000 ns", "fill: 2 in 20000 ns");

TEST(Totals, ProtonsKernelsKeepTheirScopesAndGpus) {
  const Sample sample("formats/hatchet");
  EXPECT_THAT(Rows(sample.Path()),
              ElementsAre("scale: 2 in 80000 ns", "matmul: 1 in 5000 ns", "scale: 3 in 30000 ns"));
  const Workload workload = ImportWorkload(sample.Path());
  EXPECT_EQ(workload.LaunchCount(), 6);
  EXPECT_EQ(workload.DeviceOf(1).Fact("max_mclk"), 1300);
  EXPECT_THAT(Select(workload, {.ranges = {"forward"}, .gpu_ids = {"0"}}).dispatches,
              ElementsAre(0));
  EXPECT_THAT(ErrorOf([&] { Select(workload, {.launches = {"1"}}); }),
              HasSubstr("--launches needs single launches"));
  EXPECT_THAT(ErrorOf([&] {
                MergeWorkloads({workload, workload}, Privacy::kShared);
              }),
              HasSubstr("merging needs single launches"));

  sample.Write("job/rank0.hatchet", sample.Read("run.hatchet"));
  sample.Write("job/rank1.hatchet",
               "\xEF\xBB\xBF" + Replaced(sample.Read("run.hatchet"), "\n", "\r\n"));
  EXPECT_EQ(ImportWorkload(sample.Path() / "job").LaunchCount(), 12);
  sample.CutOff("run.hatchet", 30);
  EXPECT_THAT(Refusal(sample.Path() / "run.hatchet"), HasSubstr("breaks off"));
}

TEST(Totals, ProtonsEmptyAndEndlessTrees) {
  const TempFolder folder;
  const auto nested = [&](size_t depth) {
    std::string opening, closing;
    for (size_t i = 0; i < depth; ++i) {
      opening += R"({"children": [)";
      closing += R"(], "frame": {"name": "f"}})";
    }
    return Refusal(folder.Write("a.hatchet", "[" + opening + closing + ", {}]"));
  };
  EXPECT_THAT(nested(1000), HasSubstr("no kernel ran"));
  EXPECT_THAT(nested(2000), HasSubstr("limit of 1024 scopes"));
}

TEST(Totals, TablesAreTheSameHoweverTheyWereSaved) {
  for (const auto& [fixture, file] : {std::pair("formats/nsys-stats", "run_cuda_gpu_kern_sum.csv"),
                                      {"formats/rocprofv3-stats", "41_kernel_stats.csv"}}) {
    const Sample sample(fixture);
    EXPECT_THAT(Rows(sample.Path()), kTwoKernels);
    const std::string text = sample.Read(file);
    for (const std::string& saved :
         {Replaced(text, "\n", "\r\n"), Replaced(text, "\n", "\r"), "\xEF\xBB\xBF" + text,
          Replaced(Replaced(text, ",", ";"), ".0", ",0"), ToLower(text),
          Replaced(text, "\n", "\n\n"), "My kernels\n" + text, "[INFO] Monday\n" + text}) {
      const fs::path path = sample.Write("saved.csv", saved);
      EXPECT_THAT(Rows(path), kTwoKernels) << saved;
      EXPECT_EQ(ImportWorkload(path).notes.size(), 1) << saved;
    }
    Shell("gzip saved.csv", sample.Path());
    EXPECT_THAT(Rows(sample.Path() / "saved.csv.gz"), kTwoKernels);
  }
}

TEST(Totals, AUsersNameForATableDoesNotHideItsKernels) {
  const Sample sample("formats/rocprofv3-stats");
  const std::string text = sample.Read("41_kernel_stats.csv");
  for (const char* name : {"low_memory_stats.csv", "new_api_stats.csv", "no_memory_copy_stats.csv"})
    EXPECT_THAT(Rows(sample.Write(name, text)), kTwoKernels);
}

TEST(Totals, OnlyTheKernelsOfNsysReportsCount) {
  const Sample sample("formats/nsys-stats");
  const std::string kernels = sample.Read("run_cuda_gpu_kern_sum.csv");
  const fs::path all = sample.Write(
      "all.txt",
      "Processing [a.sqlite] with [nvtx_sum.py]...\n"
      "Time (%),Total Time (ns),Instances,Avg (ns),Style,Range\n100.0,5,1,5.0,PushPop,step\n\n"
      "Processing [a.sqlite] with [cuda_gpu_kern_sum.py]...\n" +
          kernels +
          "\nProcessing [a.sqlite] with [cuda_gpu_mem_time_sum.py]...\n"
          "Time (%),Total Time (ns),Count,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev "
          "(ns),Operation\n"
          "100.0,7,1,7.0,7.0,7,7,0.0,[CUDA memset]\n");
  EXPECT_THAT(Rows(all), kTwoKernels);
  const Workload workload = ImportWorkload(all);
  EXPECT_EQ(workload.notes.size(), 1);
  EXPECT_EQ(workload.totals.value_or(JobTotals()).kernels.at(0).median_ns, 15000);
  EXPECT_EQ(workload.totals.value_or(JobTotals()).kernels.at(0).max_ns, 40000);
  EXPECT_THAT(Rows(sample.Write("sum.csv",
                                "Time (%),Total Time (us),Instances,Category,Operation\n"
                                "50.0,100.0,9,MEMORY_OPER,[CUDA memset]\n"
                                "40.0,80.0,4,CUDA_KERNEL,scale\n10.0,20.0,2,CUDA_KERNEL,fill\n")),
              kTwoKernels);
  EXPECT_THAT(Rows(sample.Write("old.csv",
                                "Time(%),Total Time (ns),Instances,Average,Minimum,Maximum,Name\n"
                                "80.0,80000,4,20000.0,1,2,scale\n20.0,20000,2,10000.0,1,2,fill\n")),
              kTwoKernels);
  sample.CutOff("run_cuda_gpu_kern_sum.csv", 3);
  EXPECT_THAT(Rows(sample.Path() / "run_cuda_gpu_kern_sum.csv"),
              ElementsAre("scale: 4 in 80000 ns"));
  EXPECT_THAT(
      Notes(ImportWorkload(sample.Write("head.csv", kernels.substr(0, kernels.find("20.0,"))))),
      HasSubstr("only about 80% of the time"));
}

TEST(Totals, TheAnalysisDatabaseHasLaunchesAndNoCounters) {
  const Sample sample("formats/compute-analysis");
  Shell("sqlite3 app.db < app.sql", sample.Path());
  Workload workload = ImportWorkload(sample.Path());
  EXPECT_THAT(Durations(workload), ElementsAre(2000, 10000, 30000));
  EXPECT_THAT(ShortNames(workload), ElementsAre("fill", "scale", "scale"));
  EXPECT_EQ(workload.devices[0].arch, "gfx942");
  EXPECT_FALSE(workload.devices[0].Find("hostname") || workload.devices[0].Find("command"));
  EXPECT_THAT(Notes(workload, "no_counters"), HasSubstr("for scale: VALU Utilization 41%."));

  Shell(
      "sqlite3 app.db \"DROP TABLE compute_dispatch; CREATE TABLE compute_dispatch AS SELECT 1 AS "
      "workload_id, 0 AS dispatch_id, 'old' AS kernel_name, 0 AS gpu_id, 700 AS duration; INSERT "
      "INTO compute_workload VALUES (2, 'other', NULL)\"",
      sample.Path());
  workload = ImportWorkload(sample.Path());
  EXPECT_THAT(Durations(workload), ElementsAre(700));
  EXPECT_THAT(Notes(workload, "other_runs"), HasSubstr("2 workloads"));
}

TEST(PcSamplingOnly, ItsCsvFilesStillHaveTheLaunches) {
  const TempFolder folder;
  folder.Write("sysinfo.csv", "gpu_model,gpu_arch\nMI350,gfx950\n");
  folder.Write("ps_file_pc_sampling_stochastic.csv", "Sample_Timestamp,Dispatch_Id\n1500,1\n");
  folder.Write(
      "ps_file_kernel_trace.csv",
      "Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n2,1,copy,1000,9000\n");
  const Workload workload = ImportWorkload(folder.Path());
  EXPECT_THAT(Durations(workload), ElementsAre(8000));
  EXPECT_EQ(workload.devices[0].arch, "gfx950");
  EXPECT_THAT(Notes(workload, "pc_samples_in_csv"), HasSubstr("JSON"));
}

TEST(OtherFiles, AreCalledWhatTheySeemToBe) {
  const TempFolder folder;
  const std::string elf = "\177ELF" + std::string(14, '\0');
  const std::string rocm = "Name,Calls,TotalDurationNs,AverageNs,Percentage\n";
  for (const auto& [name, bytes, kind] : std::vector<std::array<std::string, 3>>{
           {"a.csv", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
           {"a", elf + "\xbe\0"s, "a cubin"},
           {"a", elf + "\x3e\0"s, "a program or library"},
           {"a.pickle", "\x80\x04}\x8c\x08segments", "memory snapshot"},
           {"a.zip", "PK\3\4", "zip archive"},
           {"a.tracy", "tr\xfdP\1", "Tracy"},
           {"a.png", "\x89PNG\r\n", "an image"},
           {"a.json", "\n<!DOCTYPE html>\nDispatch_ID,Kernel_Name,Grid_Size\n1,k,64\n", "web page"},
           {"a.json", R"({"loss": 1})", "JSON with no traceEvents"},
           {"a.json", "[1, 2.5]\n", "JSON with no traceEvents"},
           {"a.txt", "[1,0]<stdout>:done\n", "plain text"},
           {"a.s", "k:\n\ts_endpgm\n", "ridge isa"},
           {"m.hlo_proto.pb", "\n\x07\n\x03jit\x28\x01", "XLA's HLO"},
           {"a.bin", "\1\2\3", "binary data"},
           {"a.txt", "Dear all,\nit is slow.\n", "plain text"},
           {"a.csv", "kernel_name,ms\nf,1\n", "other than kernels' launches (kernel_name, ms)"},
           {"a.csv", "\"Type\",\"Time(%)\",\"Time\",\"Calls\"\n", "nvprof"},
           {"a.txt", " Time (%)  Total Time (ns)  Instances\n", "--format csv"},
           {"a.csv", "Time (%),Total Time (ns),Num Calls,Name\n1,2,3,cudaFree\n", "host's calls"},
           {"a.csv", "Start (ns),Duration (ns),CorrId,GrdX,Name\n1,2,3,4,k\n", "cuda_gpu_trace"},
           {"a.csv", rocm + "hipMalloc,1,2,2,100\n", "*_kernel_stats.csv"},
           {"1_marker_api_stats.csv", rocm + "step,1,2,2,100\n", "*_kernel_stats.csv"},
           {"a.csv", "Dispatch_ID,Grid_Size\n1,64\n", "column Kernel_Name"}}) {
    EXPECT_THAT(Refusal(folder.Write(name, bytes)),
                AllOf(HasSubstr(kind), HasSubstr(name), Not(HasSubstr("record it again"))));
  }
  Shell(
      "sqlite3 b.db 'CREATE TABLE users (name)' && sqlite3 b.nvvp 'CREATE TABLE StringTable (a); "
      "CREATE TABLE CUPTI_ACTIVITY_KIND_DRIVER (a)'",
      folder.Path());
  EXPECT_THAT(Refusal(folder.Path() / "b.db"), HasSubstr("no profiler that Ridge knows (users)"));
  EXPECT_THAT(Refusal(folder.Path() / "b.nvvp"), HasSubstr("nvprof"));
}

}  // namespace
}  // namespace ridge::test
