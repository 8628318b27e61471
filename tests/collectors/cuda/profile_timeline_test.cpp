// The timeline of `ridge profile`, in a program on the scripted GPU.

#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "collectors/cuda/scripted_machine.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

using testing::ElementsAre;
using timeline::Event;
using timeline::EventKind;

constexpr int64_t kMs = 1'000'000;

class ProfileTimeline : public ScriptedMachine {
 protected:
  TracedEvents Record(const std::string& options, const std::string& script) {
    return TracedEvents(Profile("--overwrite " + options, script).timeline);
  }

  [[nodiscard]] nlohmann::json Summary() const {
    const Outcome report = Shell("ridge analyze -p w --output-format json --output-name -");
    return nlohmann::json::parse(report.out)["workloads"][0]["timeline"];
  }
};

bool IsCounted(const Event& kernel) { return (kernel.flags & timeline::kDisturbed) != 0; }

bool IsDisturbedAt(const TracedEvents& trace, int64_t time_ns) {
  return std::ranges::any_of(trace.Of(EventKind::kPause), [&](const Event& pause) {
    return (pause.flags & timeline::kDisturbed) && pause.begin_ns <= time_ns &&
           time_ns <= pause.End();
  });
}

TEST_F(ProfileTimeline, HasAllThatATraceHas) {
  const TracedEvents trace =
      Record("--no-counters",
             "malloc:1000 push:step upload:4096 stream:9 push:inner a=3 pop graph:1 b=1 ) fill:64 "
             "sync pop sleep:700");
  EXPECT_THAT(
      trace.WorkInWords(),
      ElementsAre(
          "GPU 0 queue 7: Host to device, 4096 ns, 4096 bytes, pageable, by cudaMemcpy, in step",
          "GPU 0 queue 9: a, 30000 ns, by cuLaunchKernelEx, in step/inner",
          "GPU 0 queue 9: b, 10000 ns, node, by cuGraphLaunch, in step",
          "GPU 0 queue 9: Fill, 64 ns, 64 bytes, by cudaMemset, in step"));
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kWait)), ElementsAre("cudaDeviceSynchronize"));
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kRange)), ElementsAre("step", "inner"));
  EXPECT_THAT(trace.Levels("GPU 0 memory in use"), ElementsAre(1000));
  EXPECT_THAT(trace.Levels("GPU 0 power"), ElementsAre(412.5));
}

// Counted, replayed, sampled or only timed; alone, in a whole, split or changed graph.
TEST_F(ProfileTimeline, MakesEachLaunchOneEventWithItsStreamThreadCallAndRanges) {
  for (const char* options : {"", "--replay rotate", "--split-graphs", "--pc-sampling"}) {
    SCOPED_TRACE(options);
    const TracedEvents trace =
        Record(options,
               "push:step repeat:60 stream:8 a=1 stream:9 b=1 ) graph:3 c=1 c=2 ) "
               "call:cuGraphNodeSetEnabled again pop");
    std::map<std::string, int> seen;
    std::set<uint64_t> ids;
    for (const Event& kernel : trace.Of(EventKind::kKernel)) {
      const auto calls = trace.Where([&](const Event& event) {
        return timeline::IsApiCall(event.kind) && event.flow == kernel.flow;
      });
      ASSERT_EQ(calls.size(), 1U);
      EXPECT_EQ(kernel.thread, calls[0].track + 1);
      EXPECT_THAT(trace.Tables().NamesOfStack(kernel.stack), ElementsAre("step"));
      ++seen[Format("{} on {} by {}{}", trace.Names({kernel})[0],
                    trace.Tables().Tracks()[kernel.track].id, trace.Names(calls)[0],
                    kernel.flags & timeline::kGraphNode ? ", node" : "")];
      ids.insert(kernel.launch);
    }
    EXPECT_EQ(seen, (std::map<std::string, int>{{"a on 8 by cuLaunchKernelEx", 60},
                                                {"b on 9 by cuLaunchKernelEx", 60},
                                                {"c on 9 by cuGraphLaunch, node", 8}}));
    EXPECT_EQ(ids.size(), 128U);
  }
}

TEST_F(ProfileTimeline, LeavesOutWhatCountingAndReplayDoThemselves) {
  const TracedEvents trace = Record("", "malloc:1000 a=1 upload:4096 b=2");
  EXPECT_THAT(trace.Names(trace.Work()), testing::UnorderedElementsAre("a", "Host to device", "b"));
  EXPECT_THAT(trace.Names(trace.Calls()),
              ElementsAre("cudaMalloc", "cuLaunchKernelEx", "cudaMemcpy", "cuLaunchKernelEx"));
  EXPECT_THAT(trace.Levels("GPU 0 memory in use"), ElementsAre(1000));
}

TEST_F(ProfileTimeline, KeepsAFillThatCountingLeftWithoutATime) {
  const TracedEvents trace = Record("--replay rotate", "a=1 fill:64");
  ASSERT_EQ(trace.Of(EventKind::kFill).size(), 1U);
  const Event fill = trace.Of(EventKind::kFill)[0];
  EXPECT_EQ(fill.value, 64);
  EXPECT_EQ(fill.flags, timeline::kDisturbed);
  EXPECT_EQ(fill.begin_ns, trace.Calls().back().begin_ns);
  EXPECT_EQ(trace.Dropped(), 0U);
}

TEST_F(ProfileTimeline, LeavesOutTheCopiesOfAPause) {
  const TracedEvents trace = Record("--paused", "upload:1 a=1 start upload:2 a=1 stop upload:3");
  EXPECT_THAT(trace.Of(EventKind::kCopy), ElementsAre(testing::Field(&Event::value, 2)));
}

TEST_F(ProfileTimeline, MarksCountedLaunchesButNotThePausesOfTheProgramBetweenThem) {
  const TracedEvents trace =
      Record("--replay rotate", "repeat:4 a=1 b=1 sleep:100 mark:waiting sleep:20 )");
  const std::vector<Event> kernels = trace.Of(EventKind::kKernel);
  EXPECT_GE(std::ranges::count_if(kernels, IsCounted), 4);
  for (const Event& kernel : kernels)
    EXPECT_TRUE(!IsCounted(kernel) || IsDisturbedAt(trace, kernel.begin_ns));
  int marks = 0;
  for (const Event& mark : trace.Of(EventKind::kMark)) {
    if (trace.Names({mark})[0] == "waiting") marks += !IsDisturbedAt(trace, mark.begin_ns);
  }
  EXPECT_EQ(marks, 4);
}

// Left alone, the program would have slept while that kernel ran for half a second.
TEST_F(ProfileTimeline, MarksIdleTimeThatOnlySerialisingCaused) {
  const TracedEvents trace = Record("--replay rotate", "waits=1 sleep:5 mark:ahead sleep:200");
  EXPECT_TRUE(IsDisturbedAt(trace, trace.Of(EventKind::kMark).at(1).begin_ns));
}

// The GPU may be at work on launches from outside the range.
TEST_F(ProfileTimeline, DoesNotCallTheGpuIdleIfARangeLeftWorkOut) {
  Record("--range r --no-counters", "repeat:20 b=1 push:r a=1 sleep:5 pop )");
  EXPECT_THAT(last_.out, testing::HasSubstr("the selected work fills"));
}

// Each turn brings a new shape, so counting never ends.
TEST_F(ProfileTimeline, ShowsThatTheGpuIsIdleWhileCountingGoesOn) {
  std::string script = "repeat:200 a=1 ) ";
  for (int i = 1; i <= 10; ++i)
    script += Format("blocks:{0} grow=1 sleep:50 attend=1 blocks:8 repeat:50 a=1 ) sync ", 8 + i);
  Record("", script);
  const nlohmann::json summary = Summary();
  EXPECT_GT(summary["disturbed_ns"], 0);
  EXPECT_GT(summary.at("gpu_time").at("host_code_ns"), 400 * kMs);
  EXPECT_LT(summary.at("gpu_time").at("kernels_ns"), 8 * kMs);
  EXPECT_THAT(Shell("ridge analyze -p w").out, testing::HasSubstr("the GPU is nearly always idle"));
}

}  // namespace
}  // namespace ridge::test
