#include "view/export/trace_export.hpp"

#include <random>

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "import/import.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"
#include "view/export/made_timeline.hpp"
#include "view/export/viewers.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::Pair;
using enum timeline::EventKind;

// Two steps, whose kernels run after the steps have ended.
std::shared_ptr<const timeline::Timeline> TwoSteps() {
  MadeTimeline made;
  const uint32_t thread = made.Thread();
  const uint32_t queue = made.Queue();
  const uint32_t memory = made.Memory();
  const uint32_t shape = made.builder.GetTables().AddShape({4, 2, 1, 128, 1, 1, 0, 0, 32});
  made.Add(thread, kRange, "forward", 0, 100);
  made.Add(thread, kCall, "launch", 10, 20, {.flow = 1});
  made.Add(thread, kCall, "copy call", 20, 100, {.flow = 2});
  made.Add(thread, kRange, "backward", 100, 200);
  made.Add(thread, kCall, "launch", 110, 120, {.flow = 3});
  made.Add(thread, kCall, "launch", 130, 140, {.flow = 4});
  made.Add(thread, kMark, "saved", 150, 150);
  made.Add(queue, kKernel, "gemm", 300, 400, {.flow = 1, .detail = shape});
  made.Add(queue, kCopy, "upload", 400, 450,
           {.flow = 2, .value = 4096, .flags = timeline::kPageable});
  made.Add(queue, kKernel, "relu", 500, 510, {.flow = 3});
  made.Add(queue, kKernel, "gemm", 600, 750, {.flow = 4});
  made.Add(memory, kAllocate, "", 5, 5, {.value = 512});
  made.Reading(memory, 5, 512);
  made.Reading(memory, 700, 0);
  return made.Finish();
}

class TraceExport : public testing::TestWithParam<TraceFormat> {
 protected:
  void SetUp() override {
    if (GetParam() == TraceFormat::kPerfetto) {
      SKIP_WITHOUT_PROTOC();
    }
  }

  [[nodiscard]] View Open() const {
    return GetParam() == TraceFormat::kPerfetto ? ViewInPerfetto(file_) : ViewInTracy(file_);
  }

  View Export(const timeline::Timeline& source, TraceExportOptions options = {}) {
    options.format = GetParam();
    result_ = ExportTrace(source, options, file_);
    EXPECT_EQ(result_.bytes, fs::file_size(file_));
    return Open();
  }

  std::vector<std::string> LinesWith(EventChoice choice) {
    return Export(*TwoSteps(), {.events = std::move(choice)}).Lines();
  }

  Outcome Run(const fs::path& input, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(),
                     {"export", "-p", input, "-o", file_, "--overwrite", "--format",
                      GetParam() == TraceFormat::kPerfetto ? "perfetto" : "chrome"});
    return RunRidge(arguments);
  }

  View Exported(const fs::path& input, const std::vector<std::string>& arguments = {}) {
    const Outcome outcome = Run(input, arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Open();
  }

  TempFolder folder_;
  fs::path file_ = folder_.Path() / "out";
  TraceExportResult result_;
};

INSTANTIATE_TEST_SUITE_P(, TraceExport,
                         testing::Values(TraceFormat::kPerfetto, TraceFormat::kChrome),
                         [](const auto& one) { return one.index == 0 ? "Perfetto" : "Chrome"; });

TEST_P(TraceExport, HasEverySliceWithItsFlowArgumentsAndCounters) {
  const View view = Export(*TwoSteps());
  EXPECT_THAT(view.processes, ElementsAre("41 app"));
  EXPECT_THAT(view.Lines(),
              ElementsAre("main|forward|0-100", "main|>launch|10-20", "main|>copy call|20-100",
                          "main|backward|100-200", "main|>launch|110-120", "main|>launch|130-140",
                          "GPU 0 queue 7|gemm|300-400", "GPU 0 queue 7|upload|400-450",
                          "GPU 0 queue 7|relu|500-510", "GPU 0 queue 7|gemm|600-750"));
  EXPECT_THAT(view.readings, ElementsAre("GPU 0 memory|5|512", "GPU 0 memory|700|0"));
  ASSERT_EQ(view.instants.size(), 2);
  EXPECT_EQ(view.instants[0].Line(), "GPU 0 memory: allocations|allocate|5-5");
  EXPECT_EQ(view.instants[1].Line(), "main|saved|150-150");

  EXPECT_EQ(view.Slice("gemm").category, "kernel");
  EXPECT_THAT(
      view.Slice("gemm").arguments,
      ElementsAre(Pair("block", "[128,1,1]"), Pair("grid", "[4,2,1]"), Pair("registers", "32")));
  EXPECT_THAT(view.Slice("upload").arguments,
              ElementsAre(Pair("bytes", "4096"), Pair("pageable", "1")));
  EXPECT_EQ(view.Slice("gemm").flow, view.Slice("launch").flow);
  EXPECT_EQ(view.Slice("upload").flow, view.Slice("copy call").flow);
  EXPECT_NE(view.Slice("gemm").flow, view.Slice("upload").flow);
}

TEST_P(TraceExport, SlicesThatCannotNestGetLanesOfTheirOwn) {
  MadeTimeline made;
  const uint32_t thread = made.Thread();
  const uint32_t queue = made.Queue();
  made.Add(thread, kRange, "a", 0, 10);
  made.Add(thread, kRange, "b", 5, 15);
  made.Add(queue, kRange, "label", 20, 90);
  made.Add(queue, kKernel, "long", 20, 60);
  made.Add(queue, kKernel, "beside", 30, 40);
  made.Add(queue, kKernel, "third", 35, 45);
  made.Add(queue, kKernel, "again", 50, 70);
  EXPECT_THAT(Export(*made.Finish()).Lines(),
              ElementsAre("main|a|0-10", "main 41|b|5-15", "GPU 0 queue 7|label|20-90",
                          "GPU 0 queue 7|>long|20-60", "GPU 0 queue 7#2|beside|30-40",
                          "GPU 0 queue 7#3|third|35-45", "GPU 0 queue 7#2|again|50-70"));
}

TEST_P(TraceExport, AnySlicesKeepTheirExactTimes) {
  MadeTimeline made;
  const uint32_t thread = made.Thread();
  std::mt19937 random(1);
  std::vector<std::string> expected;
  for (int i = 0; i < 600; ++i) {
    // Steps of 1001 ns make many slices touch, at times that have no exact double in microseconds.
    const auto begin_ns = static_cast<int64_t>(i == 0 ? 0 : random() % 300 * 1001);
    const auto end_ns = static_cast<int64_t>(begin_ns + random() % 4 * 1001);
    made.Add(thread, kRange, std::to_string(i), begin_ns, end_ns);
    expected.push_back(Format("{} {} {}", i, begin_ns, end_ns));
  }
  std::vector<std::string> shown;
  for (const Shown& slice : Export(*made.Finish()).slices) {
    shown.push_back(Format("{} {} {}", slice.name, slice.begin_ns, slice.end_ns));
  }
  std::ranges::sort(shown);
  std::ranges::sort(expected);
  EXPECT_EQ(shown, expected);
}

TEST_P(TraceExport, RanksThatShareIdsStayApart) {
  MadeTimeline made;
  for (const int32_t rank : {0, 1}) {
    const uint32_t thread = made.Track({timeline::TrackKind::kThread, 0, 0, 1}, {1, rank, "app"});
    made.Add(thread, kCall, Format("launch {}", rank), rank, 10, {.flow = 1});
  }
  const auto source = made.Finish();
  const View view = Export(*source);
  EXPECT_THAT(view.processes, ElementsAre("1 app (rank 0)", "4194305 app (rank 1)"));
  EXPECT_NE(view.Slice("launch 0").flow, view.Slice("launch 1").flow);
  EXPECT_THAT(Export(*source, {.events = {.selection = {.ranks = {"1"}}}}).Lines(),
              ElementsAre("Thread|launch 1|1-10"));
}

TEST_P(TraceExport, AWindowKeepsEventsWholeAndCountersTrue) {
  const View view =
      Export(*TwoSteps(), {.events = {.selection = {.from = "420ns", .to = "505ns"}}});
  EXPECT_THAT(view.Lines(),
              ElementsAre("GPU 0 queue 7|upload|400-450", "GPU 0 queue 7|relu|500-510"));
  EXPECT_THAT(view.readings, ElementsAre("GPU 0 memory|420|512"));
  EXPECT_THAT(ErrorOf([&] { LinesWith({.selection = {.from = "751ns"}}); }),
              HasSubstr("after the trace's end"));
}

TEST_P(TraceExport, FiltersSelectAsAnalyzeDoes) {
  const auto kernels_with = [&](const Selection& selection) {
    return LinesWith({.selection = selection, .kinds = {kKernel}});
  };
  EXPECT_THAT(kernels_with({.kernels = {"^re"}}), ElementsAre("GPU 0 queue 7|relu|500-510"));
  EXPECT_THAT(kernels_with({.excluded_kernels = {"0"}}), ElementsAre("GPU 0 queue 7|relu|500-510"));
  EXPECT_THAT(kernels_with({.launches = {"2"}}), ElementsAre("GPU 0 queue 7|gemm|600-750"));
  EXPECT_THAT(result_.notes, ElementsAre(Field(&Note::code, "omits_gpu_work")));
  EXPECT_THAT(LinesWith({.selection = {.ranges = {"backward"}}}),
              ElementsAre("main|backward|100-200", "main|>launch|110-120", "main|>launch|130-140",
                          "GPU 0 queue 7|relu|500-510", "GPU 0 queue 7|gemm|600-750"));

  EXPECT_THAT(ErrorOf([&] { kernels_with({.kernels = {"conv"}}); }), HasSubstr("no kernel launch"));
  EXPECT_THAT(ErrorOf([&] { kernels_with({.kernels = {"2"}}); }), HasSubstr("has 2 kernels"));
  EXPECT_THAT(ErrorOf([&] { kernels_with({.ranges = {"step"}}); }), HasSubstr("no range 'step'"));
  EXPECT_THAT(ErrorOf([&] { kernels_with({.gpu_ids = {"3"}}); }), HasSubstr("--gpu-id 3"));
}

TEST_P(TraceExport, ARangeHoldsWhatPyTorchLaunchesForItOnAnotherThread) {
  MadeTimeline made;
  const uint32_t thread = made.Thread();
  const uint32_t autograd = made.Track({timeline::TrackKind::kThread, 0, 0, 42, "pt_autograd_0"});
  const uint32_t queue = made.Queue();
  made.Add(thread, kRange, "backward", 0, 100);
  made.Add(autograd, kCall, "launch", 10, 20, {.flow = 64});
  made.Add(autograd, kCall, "launch", 110, 120, {.flow = 128});
  made.Add(queue, kKernel, "inside", 200, 300, {.flow = 64});
  made.Add(queue, kKernel, "after", 300, 400, {.flow = 128});
  EXPECT_THAT(Export(*made.Finish(), {.events = {.selection = {.ranges = {"backward"}}}}).Lines(),
              ElementsAre("main|backward|0-100", "pt_autograd_0|launch|10-20",
                          "GPU 0 queue 7|inside|200-300"));
}

// 1,000 short kernels in 10 ranges, then a long one.
std::shared_ptr<const timeline::Timeline> ManyShortKernels() {
  MadeTimeline made;
  const uint32_t queue = made.Queue();
  const uint32_t memory = made.Memory();
  for (int64_t i = 0; i < 1000; ++i) {
    if (i % 100 == 0) made.Add(queue, kRange, "step", i * 100, i * 100 + 10'000);
    made.Add(queue, kKernel, "short", i * 100, i * 100 + 60);
    made.Reading(memory, i * 100, i == 555 ? 9999 : static_cast<double>(i % 7));
  }
  made.Add(queue, kKernel, "long", 100'000, 900'000);
  return made.Finish();
}

TEST_P(TraceExport, MaxSizeIsABoundThatLosesNoCountOrBusyTime) {
  const auto source = ManyShortKernels();
  Export(*source);
  const uint64_t whole = result_.bytes;
  Export(*source, {.max_bytes = whole});
  EXPECT_THAT(result_.notes, ElementsAre());

  for (const uint64_t max_bytes : {whole - 1, whole / 3, whole / 10}) {
    const View view = Export(*source, {.max_bytes = max_bytes});
    EXPECT_THAT(fs::file_size(file_), AllOf(testing::Le(max_bytes), testing::Gt(max_bytes / 2)));
    EXPECT_THAT(view.Lines(), IsSupersetOf({"GPU 0 queue 7|long|100000-900000",
                                            "GPU 0 queue 7|step|50000-60000"}));
    EXPECT_THAT(view.readings, Contains("GPU 0 memory|55500|9999"));
    EXPECT_THAT(view.instants, ElementsAre(Field(&Shown::name, HasSubstr("were merged"))));
    int64_t count = 0;
    int64_t busy_ns = 0;
    for (const Shown& slice : view.slices) {
      if (slice.depth == 0) continue;
      const bool is_merged = slice.name == "merged events";
      count += is_merged ? std::stoll(slice.arguments.at("events")) : 1;
      busy_ns +=
          is_merged ? std::stoll(slice.arguments.at("busy_ns")) : slice.end_ns - slice.begin_ns;
    }
    EXPECT_EQ(count, 1000);
    EXPECT_EQ(busy_ns, 60'000);
  }
  EXPECT_TRUE(OpenTimeline(file_)->GetFacts().omits_gpu_work);
  EXPECT_THAT(ErrorOf([&] { Export(*source, {.max_bytes = 200}); }), HasSubstr("raise --max-size"));
}

TEST_P(TraceExport, RidgeReadsItsOwnFileBackToTheSameView) {
  const View first = Export(*TwoSteps());
  const View second = Export(*OpenTimeline(file_));
  EXPECT_EQ(second.Lines(), first.Lines());
  EXPECT_EQ(second.readings, first.readings);
  for (size_t i = 0; i < first.slices.size(); ++i) {
    EXPECT_EQ(second.slices[i].category, first.slices[i].category);
    EXPECT_EQ(second.slices[i].arguments, first.slices[i].arguments);
    EXPECT_EQ(second.slices[i].flow, first.slices[i].flow);
  }
}

TEST_P(TraceExport, LeavesOutWhatIsPrivateUnlessAsked) {
  const fs::path input = folder_.Write("in.json", R"([
    {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/home/ann/bin/python t.py"}},
    {"ph": "X", "pid": 1, "tid": 1, "ts": 1, "dur": 1, "name": "op",
     "args": {"Hostname": "ann-pc", "input": "/home/ann/x", "Input Dims": [[2, 3], []]}}])");
  const View view = Exported(input);
  EXPECT_THAT(view.processes, ElementsAre("1 python"));
  EXPECT_THAT(view.Slice("op").arguments, ElementsAre(Pair("Input Dims", "[[2,3],[]]")));
  EXPECT_THAT(ReadSmallFile(file_), Not(HasSubstr("ann")));
  EXPECT_THAT(Exported(input, {"--with-private"}).Slice("op").arguments,
              Contains(Pair("Hostname", "ann-pc")));
}

TEST_P(TraceExport, KernelsHaveTheirOwnMetricsOrTheirKernelsMean) {
  const std::string header =
      "Correlation_Id,Dispatch_Id,Agent_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp";
  folder_.Write("in/1_agent_info.csv", "Node_Id,Name\n0,gfx942\n");
  folder_.Write("in/1_kernel_trace.csv",
                header + "\n1,1,0,k,64,100,200\n2,2,0,k,64,300,400\n3,3,0,k,64,500,600\n");
  folder_.Write("in/1_counter_collection.csv", header + R"(,Counter_Name,Counter_Value
1,1,0,k,64,100,200,TCC_HIT_sum,30
1,1,0,k,64,100,200,TCC_MISS_sum,10
2,2,0,k,64,300,400,TCC_HIT_sum,0
2,2,0,k,64,300,400,TCC_MISS_sum,60
)");
  const View view = Exported(folder_.Path() / "in", {"-b", "l2.hit_rate"});
  ASSERT_EQ(view.slices.size(), 3);
  EXPECT_THAT(view.slices[0].arguments,
              IsSupersetOf({Pair("dispatch_id", "1"), Pair("l2.hit_rate (percent)", "75")}));
  EXPECT_THAT(view.slices[1].arguments, Contains(Pair("l2.hit_rate (percent)", "0")));
  EXPECT_THAT(view.slices[2].arguments,
              Contains(Pair("kernel mean of l2.hit_rate (percent)", "30")));
  EXPECT_THAT(Exported(folder_.Path() / "in", {"-d", "2"}).Lines(),
              ElementsAre("GPU 0 queue 0|k|200-300"));
}

// An L2 line has 64 bytes on gfx908 and 128 on gfx90a.
TEST_P(TraceExport, EachKindOfGpuHasItsOwnFormulas) {
  const std::string header =
      "Correlation_Id,Dispatch_Id,Agent_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp";
  folder_.Write("in/1_agent_info.csv", "Node_Id,Name\n0,gfx908\n1,gfx90a\n");
  folder_.Write("in/1_kernel_trace.csv",
                header + "\n1,1,0,k,64,100,164\n2,2,1,k,64,300,364\n3,3,1,k,64,500,564\n");
  folder_.Write("in/1_counter_collection.csv", header + R"(,Counter_Name,Counter_Value
1,1,0,k,64,100,164,TCC_HIT_sum,30
1,1,0,k,64,100,164,TCC_MISS_sum,10
2,2,1,k,64,300,364,TCC_HIT_sum,30
2,2,1,k,64,300,364,TCC_MISS_sum,10
)");
  const View view = Exported(folder_.Path() / "in", {"-b", "l2.bandwidth"});
  ASSERT_EQ(view.slices.size(), 3);
  EXPECT_THAT(view.slices[0].arguments, Contains(Pair("l2.bandwidth (GB/s)", "40")));
  EXPECT_THAT(view.slices[1].arguments, Contains(Pair("l2.bandwidth (GB/s)", "80")));
  EXPECT_THAT(view.slices[2].arguments, Contains(Pair("kernel mean of l2.bandwidth (GB/s)", "80")));
}

TEST_P(TraceExport, AnyWorkloadBecomesATimeline) {
  const View tour = Exported(SourcePath("examples/workloads/tour"), {"-k", "triad"});
  ASSERT_EQ(tour.slices.size(), 200);
  EXPECT_GT(tour.slices.back().arguments.size(), 10);
  EXPECT_THAT(RunRidge({"analyze", "-p", file_}).out, HasSubstr("on H200 (sm_90"));

  const View ncu = Exported(SourcePath("tests/fixtures/formats/ncu-raw"));
  ASSERT_EQ(ncu.slices.size(), 1);
  EXPECT_THAT(ncu.instants, Contains(Field(&Shown::name, HasSubstr("laid end to end"))));
}

TEST_P(TraceExport, EveryDispatchOfARecordedTrainingRunSurvives) {
  SKIP_WITHOUT_SHARED_DATA();
  const View view = Exported(SharedPath("workloads/v3-json-training"));
  EXPECT_EQ(view.slices.size(), 43'915);
  EXPECT_EQ(std::ranges::count(view.slices, "kernel", &Shown::category), 43'915);
  EXPECT_EQ(
      std::ranges::count_if(
          view.slices, [](auto& one) { return one.name.starts_with("ncclDevKernel_Generic_1"); }),
      1310);
  int64_t total_ns = 0;
  for (const Shown& slice : view.slices) total_ns += slice.end_ns - slice.begin_ns;
  EXPECT_EQ(total_ns, 4441741378);
}

TEST_P(TraceExport, BadOptionsLeaveNoFile) {
  const fs::path input = SourcePath("examples/workloads/triad");
  for (const auto& arguments : std::vector<std::vector<std::string>>{
           {"--max-size", "big"}, {"--from", "2", "--to", "1"}, {"--events", "frames"}}) {
    EXPECT_EQ(Run(input, arguments).status, 2) << arguments[0];
  }
  EXPECT_EQ(Run(input, {"--max-size", "0.1kB"}).status, 1);
  EXPECT_TRUE(fs::is_empty(folder_.Path()));
  EXPECT_THAT(Run(input, {"--max-size", "4KiB", "--from", "500us"}).err,
              HasSubstr("fit 4096 bytes"));
}

}  // namespace
}  // namespace ridge::test
