// Synthetic traces with the quirks and faults of torch.profiler's real ones. Times are in
// microseconds.

#include <gmock/gmock.h>

#include "analysis/program/summary.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "import/import.hpp"
#include "support/errors.hpp"
#include "support/imported.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int64_t kStart = 5'000'000'000;
constexpr std::string_view kH100 =
    R"("deviceProperties": [{"id": 0, "name": "NVIDIA H100", "computeMajor": 9, "computeMinor": 0}],)";

class TorchTrace {
 public:
  explicit TorchTrace(std::string_view header = kH100, int pid = 100)
      : header_(header), pid_(pid) {}

  TorchTrace& Raw(std::string event) {
    events_.push_back(std::move(event));
    return *this;
  }
  TorchTrace& Slice(std::string_view category, std::string_view name, int64_t at, int64_t length,
                    int thread = 100, std::string_view arguments = "") {
    return Raw(Format(
        R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {}, "dur": {}, "args": {{{}}}}})",
        category, name, category == "kernel" ? 0 : pid_, thread, kStart + at, length, arguments));
  }
  TorchTrace& Range(std::string_view name, int64_t at, int64_t length, int thread = 100) {
    return Slice("user_annotation", name, at, length, thread);
  }
  TorchTrace& Call(int64_t at, std::string_view name = "cudaLaunchKernel", int thread = 100) {
    return Slice("cuda_runtime", name, at, 2, thread, Format(R"("correlation": {})", ++calls_));
  }
  // Of the last call.
  TorchTrace& Kernel(std::string_view name, int64_t at, int64_t length, int stream = 7) {
    return Slice("kernel", name, at, length, stream,
                 Format(R"("device": 0, "correlation": {})", calls_));
  }
  TorchTrace& Launches(int count, int64_t from, int64_t length, int64_t period = 100) {
    for (int i = 0; i < count; ++i)
      Call(from + i * period).Kernel("scale", from + i * period + 5, length);
    return *this;
  }

  [[nodiscard]] std::string Text(std::string_view trailer = "") const {
    return Format("{{{} \"traceEvents\": [\n{}\n]{}}}", header_, Join(events_, ",\n"), trailer);
  }

 private:
  std::string header_;
  int pid_;
  std::vector<std::string> events_;
  int calls_ = 0;
};

std::string OfRank(int rank, int count = 2) {
  return Format(R"({} "distributedInfo": {{"rank": {}, "world_size": {}}},)", kH100, rank, count);
}

class TorchTraces : public testing::Test {
 protected:
  Workload Import(const std::string& text) { return ImportWorkload(folder_.Write("t.json", text)); }
  timeline::Summary SummaryOf(const TorchTrace& trace) {
    return Summarize(*Import(trace.Text()).timeline);
  }
  std::vector<std::string> Rules(const TorchTrace& trace) {
    const Json report = AnalyzeAsJson({"-p", folder_.Write("t.json", trace.Text())});
    std::vector<std::string> rules;
    for (const Json& finding : report["workloads"][0]["findings"]) rules.push_back(finding["rule"]);
    return rules;
  }
  std::vector<int32_t> Ranks() {
    std::vector<int32_t> ranks;
    for (const Dispatch& dispatch : ImportWorkload(folder_.Path()).dispatches)
      ranks.push_back(dispatch.rank);
    return ranks;
  }

  TempFolder folder_;
};

TEST_F(TorchTraces, AnEventThatIsNoJsonCostsOnlyItself) {
  for (const std::string member :
       {R"("name": "pkg\core\util.py(9): f")", R"("name": "{"mode": "fast"}(3): f")",
        "\"name\": \"a\x01\n b\"", R"("name": "ends in \")", R"("args": {"Group": , "n": 1})",
        R"("args": {"Inputs": ["a"b", "]"]})", R"("args": {"open": {)"}) {
    TorchTrace trace;
    trace.Launches(2, 0, 90).Raw(R"({"ph": "X", )" + member + R"(, "ts": 1, "dur": 1})");
    const Workload workload = Import(trace.Launches(2, 200, 80).Text());
    EXPECT_THAT(Durations(workload), ElementsAre(90e3, 90e3, 80e3, 80e3)) << member;
    EXPECT_EQ(Notes(workload),
              "t.json: 1 event set aside for not being valid JSON, first on line 6.\n")
        << member;
  }
}

TEST_F(TorchTraces, ABrokenHeaderOrLastEventLosesNoOtherSection) {
  TorchTrace trace(R"("INFO": ["event {"stream": 7}"], "distributedInfo": {"rank": 3},)");
  const Workload workload = Import(
      trace.Launches(1, 0, 90)
          .Raw(R"({"ph": "X", "name": "\q"})")
          .Text(
              R"(, "deviceProperties": [{"id": 0, "name": "NVIDIA A2", "computeMajor": 8, "computeMinor": 6}])"));
  ASSERT_THAT(Durations(workload), ElementsAre(90e3));
  EXPECT_EQ(workload.dispatches[0].rank, 3);
  EXPECT_EQ(workload.devices[0].arch, "sm_86");
  EXPECT_THAT(Notes(workload), HasSubstr("1 event and 1 value outside the events set aside"));
  EXPECT_EQ(Notes(workload, "cut_off"), "");
}

TEST_F(TorchTraces, FaultsAreFoundAcrossBlocksAndInOneLongLine) {
  TorchTrace trace;
  for (int i = 0; i < 6000; ++i) trace.Launches(1, 100 * i, 90).Raw(R"({"ph": "X", "name": "\q"})");
  std::string text = trace.Text();
  std::erase(text, '\n');
  const Workload workload = Import(text);
  EXPECT_EQ(workload.dispatches.size(), 6000);
  EXPECT_THAT(Notes(workload), HasSubstr(": 6000 events set aside"));
}

TEST_F(TorchTraces, AResavedFileIsTheSame) {
  std::string text = "\xEF\xBB\xBF\r\n";
  for (const char c : TorchTrace().Launches(2, 0, 90).Text())
    text += c == '\n' || c == '{' ? Format("{}\r\n\t", c) : std::string(1, c);
  const Workload workload = Import(text);
  EXPECT_THAT(Durations(workload), ElementsAre(90e3, 90e3));
  EXPECT_EQ(Notes(workload), "");
}

TEST_F(TorchTraces, ProfilerStepWinsEvenOnce) {
  TorchTrace trace;
  trace.Range("ProfilerStep#7", 0, 1000).Launches(10, 0, 50);
  for (int i = 0; i < 10; ++i) trace.Range("layer", 110 * i, 105, 102);
  const timeline::Steps steps = SummaryOf(trace).steps.value();
  EXPECT_EQ(steps.range.name, "ProfilerStep#");
  EXPECT_EQ(steps.range.count, 1);
  EXPECT_EQ(steps.range.median_ns, 1000e3);
  EXPECT_EQ(steps.range.gpu_ns, 500e3);
}

TEST_F(TorchTraces, TheStepThatTheLastCallBeginsIsNotTimed) {
  TorchTrace trace;
  trace.Range("ProfilerStep#2", 1000, 20).Range("ProfilerStep#1", 0, 1000).Launches(1, 0, 50);
  const timeline::Steps steps = SummaryOf(trace).steps.value();
  EXPECT_EQ(steps.range.unfinished, 1);
  EXPECT_EQ(steps.range.min_ns, 1000e3);
  EXPECT_EQ(SummaryOf(trace.Launches(1, 1001, 5)).steps.value().range.min_ns, 20e3);
}

TEST_F(TorchTraces, FramesAreNoRangesAndOperatorsNoSteps) {
  TorchTrace trace;
  for (int i = 0; i < 4; ++i) {
    trace.Slice("python_function", "train.py(3): step", 100 * i, 99);
    trace.Slice("cpu_op", "vllm::attention", 100 * i, 90)
        .Range("Optimizer.step#SGD.step", 100 * i, 80);
  }
  const Workload workload = Import(trace.Launches(1, 10, 50).Text());
  EXPECT_THAT(workload.range_stacks[workload.dispatches[0].ranges],
              ElementsAre("vllm::attention", "Optimizer.step#SGD.step"));
  const timeline::Summary summary = Summarize(*workload.timeline);
  EXPECT_EQ(summary.ranges.size(), 2);
  EXPECT_FALSE(summary.steps);
  EXPECT_EQ(summary.kernel_lines.size(), 1);
}

TEST_F(TorchTraces, RecursionCountsOnce) {
  TorchTrace trace;
  trace.Range("solve", 0, 100)
      .Range("solve", 10, 50)
      .Range("solve", 100, 30)
      .Range("solve", 20, 5, 101);
  const timeline::RangeTotal solve = SummaryOf(trace).ranges.at(0);
  EXPECT_EQ(solve.count, 3);
  EXPECT_EQ(solve.total_ns, 135e3);
}

TEST_F(TorchTraces, TheBackwardThreadWorksForItsCallerAndAnyThreadForTheStep) {
  TorchTrace trace;
  for (const int at : {0, 1000, 2000}) {
    trace.Range("iteration", at, 1000).Call(at + 10).Kernel("forward", at + 20, 100);
    trace.Range("## backward ##", at + 200, 500);
    trace.Slice("cpu_op", "autograd::engine::evaluate_function: MulBackward0", at + 300, 30, 101);
    trace.Call(at + 310, "cudaLaunchKernel", 101).Kernel("backward", at + 320, 200);
    trace.Call(at + 600, "cudaLaunchKernel", 102).Kernel("decode_input", at + 610, 40);
  }
  trace.Call(3100, "cudaLaunchKernel", 102).Kernel("decode_input", 3110, 40);
  const timeline::Summary summary = SummaryOf(trace);
  EXPECT_EQ(summary.steps.value().range.gpu_ns, 3 * 340e3);
  EXPECT_EQ(summary.ranges.at(1).name, "## backward ##");
  EXPECT_EQ(summary.ranges.at(1).gpu_ns, 3 * 200e3);
}

TEST_F(TorchTraces, LostKernelsGetANoteAndNoAdvice) {
  TorchTrace trace;
  trace.Launches(20, 0, 10, 1000);
  EXPECT_THAT(Rules(trace), ElementsAre("timeline.host_code"));
  trace.Call(30'000, "cudaStreamBeginCapture").Call(30'100).Call(30'200, "cudaStreamEndCapture");
  EXPECT_EQ(Notes(Import(trace.Text())), "");
  for (int i = 0; i < 4; ++i)
    trace.Call(31'000 + 1000 * i + 500, i < 2 ? "cuLaunchKernelEx" : "cudaGraphLaunch");
  EXPECT_THAT(Notes(Import(trace.Text()), "partial_recording"),
              HasSubstr("4 of 25 launch calls have no kernel"));
  EXPECT_THAT(Rules(trace), IsEmpty());
}

TEST_F(TorchTraces, LaunchesThatWereStillQueuedAtTheEndHideNoGap) {
  TorchTrace trace;
  trace.Launches(20, 0, 500, 1000).Call(19'100).Call(19'200);
  EXPECT_THAT(Notes(Import(trace.Text())),
              HasSubstr("2 of 22 launch calls have no kernel, as the profiler stopped"));
  EXPECT_THAT(Rules(trace), ElementsAre("timeline.host_code"));
  EXPECT_THAT(Rules(trace.Call(19'300).Kernel("later", 19'600, 9)), IsEmpty());
}

TEST_F(TorchTraces, AKernelAtTimeZeroIsSetAside) {
  TorchTrace trace;
  trace.Slice("cpu_op", "aten::mm", -kStart, 1)
      .Launches(2, 0, 90)
      .Call(150)
      .Kernel("scale", -kStart, 0);
  EXPECT_EQ(Notes(Import(trace.Text()), "partial_recording"),
            "t.json: 1 kernel set aside for a time of 0.\n");
  EXPECT_EQ(SummaryOf(trace).wall_ns, 195'000);
  // Unless the trace begins there.
  EXPECT_THAT(
      Durations(Import(TorchTrace().Call(-kStart).Kernel("a", -kStart, 4).Call(9 - kStart).Text())),
      ElementsAre(4e3));
}

TEST_F(TorchTraces, ADurationThatCoversLaterKernelsIsUnknown) {
  TorchTrace trace;
  trace.Call(0).Kernel("faulty", 5, 9000).Launches(2, 100, 90).Call(1).Kernel("beside", 6, 500, 8);
  const Workload workload = Import(trace.Text());
  EXPECT_THAT(Durations(workload), ElementsAre(kNone, 500e3, 90e3, 90e3));
  EXPECT_THAT(Notes(workload), HasSubstr("the duration of 1 launch covers later kernels"));
  // In a graph, twice in a row, and with only one sound kernel after them.
  TorchTrace graph;
  graph.Call(0, "cudaGraphLaunch")
      .Kernel("a", 5, 50'000)
      .Kernel("b", 100, 50'000)
      .Kernel("c", 200, 90);
  EXPECT_THAT(Durations(Import(graph.Text())), ElementsAre(kNone, kNone, 90e3));
}

TEST_F(TorchTraces, ADependentLaunchCountsFromTheEndOfTheKernelBefore) {
  TorchTrace cuda;
  cuda.Call(0).Kernel("producer", 10, 100).Call(3).Kernel("consumer", 11, 104);
  const Workload workload = Import(cuda.Text());
  EXPECT_THAT(Durations(workload), ElementsAre(100e3, 5e3));
  EXPECT_THAT(Notes(workload), HasSubstr("launches of one stream overlap"));
  cuda.Call(6).Kernel("ends_with_it", 12, 103);
  EXPECT_THAT(Durations(Import(cuda.Text())), ElementsAre(100e3, 5e3, kNone));
  TorchTrace hip("");
  hip.Call(0, "hipGraphLaunch").Kernel("left", 10, 100).Kernel("right", 11, 104);
  EXPECT_THAT(Durations(Import(hip.Text())), ElementsAre(100e3, 104e3));
}

TEST_F(TorchTraces, TheProfilersOverheadAndUnknownThreadsAreNoProcesses) {
  TorchTrace trace;
  trace.Slice("cpu_op", "aten::mm", 0, 4)
      .Raw(
          R"({"ph": "X", "cat": "python_function", "name": "f", "pid": 0, "tid": 0, "ts": 9, "dur": 1})");
  trace.Launches(1, 0, 90).Raw(
      R"({"ph": "X", "cat": "overhead", "name": "Activity Buffer Request", "pid": -1, "tid": 0, "ts": 9, "dur": 1})");
  EXPECT_EQ(SummaryOf(trace).process_count, 1);
}

TEST_F(TorchTraces, RocmsGpusAreNamedThoughTheirNumbersDiffer) {
  for (const auto& [name, minor, units, arch] :
       {std::tuple("AMD Instinct MI300X VF", 4, 304, "gfx942"),
        {"", 5, 256, "gfx950"},
        {"AMD Radeon Graphics", 0, 104, "gfx90a"}}) {
    TorchTrace trace(Format(
        R"("deviceProperties": [{{"id": 4, "name": "{}", "computeMajor": 9, "computeMinor": {}, "numSms": {}, "warpSize": 64}}],)",
        name, minor, units));
    const Device device =
        Import(trace.Call(0, "hipLaunchKernel").Kernel("k", 5, 9).Text()).devices[0];
    EXPECT_EQ(device.id, 0);
    EXPECT_EQ(device.arch, arch);
    EXPECT_EQ(device.Fact("cu_per_gpu"), units);
  }
}

TEST_F(TorchTraces, CountedKernelsHaveCountersAndNoMadeUpTimes) {
  TorchTrace trace(kH100, 0);
  trace.Slice("cuda_profiler_range", "scale(float*)", 0, 100, 0, R"("dram__bytes_read.sum": 4096)");
  trace.Slice("cuda_profiler_range", "scale(float*)", 100, 100, 0,
              R"("dram__bytes_read.sum": 512)");
  const Workload workload = Import(trace.Call(0).Text());
  EXPECT_THAT(Values(workload, "dram__bytes_read.sum"), ElementsAre(4096, 512));
  EXPECT_THAT(Durations(workload), ElementsAre(kNone, kNone));
  EXPECT_EQ(workload.devices[0].arch, "sm_90");
}

TEST_F(TorchTraces, CommunicationIsExposedWhereNoOtherKernelRuns) {
  TorchTrace trace;
  trace.Call(0).Kernel("matmul<Allreduce<4>>", 10, 300);
  trace.Call(3).Kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 210, 800, 20);
  EXPECT_EQ(SummaryOf(trace).gpu_uses.exposed_communication_ns, 700e3);
  EXPECT_EQ(SummaryOf(trace).gpu_uses[timeline::Use::kKernels], 1000e3);
  EXPECT_THAT(Rules(trace), ElementsAre("timeline.exposed_communication"));
}

TEST_F(TorchTraces, ABlockingCopyIsNoReasonToPoolMemory) {
  const auto blocked_in = [&](std::string_view call) {
    TorchTrace trace;
    trace.Launches(1, 0, 5).Slice("cuda_runtime", call, 10, 9000);
    return Rules(trace.Launches(5, 9010, 99));
  };
  EXPECT_THAT(blocked_in("cudaMalloc"), ElementsAre("timeline.slow_api_calls"));
  EXPECT_THAT(blocked_in("cudaMemcpy"), IsEmpty());
}

TEST_F(TorchTraces, RanksAreToldByContentsAndAlignedByTheirBaseTimes) {
  folder_.Write("dp0/model.json", TorchTrace(OfRank(1)).Launches(1, 0, 95).Text(
                                      R"(, "baseTimeNanoseconds": 1700000000000000000)"));
  folder_.Write(
      "dp1/model.json",
      TorchTrace()
          .Launches(2, -2'000'000, 95)
          .Text(
              R"(, "distributedInfo": {"rank": 0, "world_size": 2}, "baseTimeNanoseconds": 1700000002000000000)"));
  EXPECT_THAT(Ranks(), ElementsAre(0, 0, 1));
  EXPECT_EQ(Summarize(*OpenTimeline(folder_.Path())).wall_ns, 200'000);
}

TEST_F(TorchTraces, AFrontEndIsNoRank) {
  folder_.Write("a.async_llm.json", TorchTrace(OfRank(0), 7).Range("serve", 0, 10).Text());
  folder_.Write("b.json", TorchTrace(OfRank(0), 8).Launches(1, 0, 9).Text());
  folder_.Write("c.json", TorchTrace(OfRank(1), 9).Launches(1, 0, 9).Text());
  folder_.Write("d.async_llm.json", TorchTrace(kH100, 6).Range("serve", 0, 10).Text());
  EXPECT_THAT(Ranks(), ElementsAre(0, 1));
  EXPECT_EQ(Notes(ImportWorkload(folder_.Path())),
            "Left out as no rank, having no GPU work: 2 files.\n");
}

TEST_F(TorchTraces, AWorkerWithNoRankIsFoundBesideItsFrontEnd) {
  folder_.Write("async_llm.json", TorchTrace(kH100, 7).Range("serve", 0, 10).Text());
  folder_.Write("worker.json", TorchTrace().Launches(1, 0, 9).Text());
  EXPECT_THAT(Ranks(), ElementsAre(0));
}

TEST_F(TorchTraces, ContentsOutweighNamesAndARankThatIsCutOffStaysInLine) {
  const std::string base = R"(, "baseTimeNanoseconds": 1700000000000000000)";
  folder_.Write("rank0.json", TorchTrace(OfRank(9, 16)).Launches(1, 0, 95).Text(base));
  folder_.Write("rank1.json", TorchTrace(OfRank(8, 16)).Launches(1, 0, 95).Text(", "));
  folder_.Write("rank2.json", "{" + OfRank(10, 16) + R"("traceEvents": [{"ph)");
  EXPECT_THAT(Ranks(), ElementsAre(8, 9));
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_EQ(Summarize(*workload.timeline).wall_ns, 100'000);
  EXPECT_THAT(Notes(workload, "unreadable_rank"), HasSubstr("Rank 10 is left out"));
  EXPECT_THAT(Notes(workload, "missing_ranks"), HasSubstr("of the job's 16 ranks"));
}

TEST_F(TorchTraces, AHugeSectionOfAnotherToolIsSkipped) {
  const std::string section = R"(, "sources": {"a.py": ")" + std::string(17 << 20, 'x') + R"("})";
  EXPECT_THAT(Durations(Import(TorchTrace().Launches(1, 0, 9).Text(section))), ElementsAre(9e3));
}

TEST_F(TorchTraces, OfSeveralCyclesTheLastIsTaken) {
  for (const int rank : {0, 1}) {
    for (const int cycle : {9, 10}) {
      folder_.Write(Format("node_4{}.{}.pt.trace.json", rank, cycle),
                    TorchTrace(OfRank(rank), 40 + rank).Launches(1, 1000 * cycle, cycle).Text());
    }
  }
  const Workload workload = ImportWorkload(folder_.Path());
  EXPECT_THAT(Durations(workload), ElementsAre(10e3, 10e3));
  EXPECT_THAT(Notes(workload), HasSubstr("Each rank has 2 files"));
}

TEST_F(TorchTraces, DifferentRunsAreNoJob) {
  folder_.Write("before.json", TorchTrace(OfRank(0)).Launches(1, 0, 9).Text());
  const auto refusal = [&](TorchTrace after, int64_t at) {
    folder_.Write("later.json", after.Launches(1, at, 9).Text());
    return ErrorOf([&] { Ranks(); });
  };
  EXPECT_THAT(refusal(TorchTrace(OfRank(0), 101), 0), HasSubstr("2 different runs"));
  EXPECT_THAT(refusal(TorchTrace(OfRank(1, 8)), 0), HasSubstr("2 different runs"));
  EXPECT_THAT(refusal(TorchTrace(), 0), HasSubstr("2 different runs"));
  EXPECT_THAT(refusal(TorchTrace(OfRank(1)), 3'600'000'000), HasSubstr("ten minutes apart"));
  EXPECT_EQ(refusal(TorchTrace(OfRank(1)), 1000), "no error");
}

TEST(RocprofTrace, HasItsKernelsCopiesAndCallsInOneProcess) {
  const Workload workload = ImportWorkload(SourcePath("tests/fixtures/formats/rocprof-chrome"));
  EXPECT_THAT(ShortNames(workload), ElementsAre("scale"));
  ASSERT_THAT(Durations(workload), ElementsAre(40'250));
  EXPECT_EQ(workload.dispatches[0].stream, 1);
  EXPECT_THAT(workload.range_stacks[workload.dispatches[0].ranges], ElementsAre("solve"));
  EXPECT_EQ(workload.devices[0].id, 1);
  EXPECT_EQ(workload.devices[0].arch, "gfx90a");
  const timeline::Summary summary = Summarize(*workload.timeline);
  EXPECT_EQ(summary.process_count, 1);
  EXPECT_EQ(summary.copies.at(0).total_ns, 5500);
}

}  // namespace
}  // namespace ridge::test
