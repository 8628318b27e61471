// `ridge trace` with the real collector, in a program on the scripted GPU.

#include <set>

#include "collectors/cuda/scripted_machine.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using timeline::Event;
using timeline::EventKind;

class CudaTrace : public ScriptedMachine {
 protected:
  TracedEvents Trace(const std::string& options, const std::string& script) {
    last_ = Shell(Format("ridge trace -p w --overwrite {} -- scripted_program $(echo \"{}\")",
                         options, script));
    EXPECT_EQ(last_.status, 0) << last_.err;
    return TracedEvents(Path("w"));
  }
};

constexpr const char* kStep =
    "push:step upload:4096 which stream:9 push:inner _Z4fillPi=3 pop graph:1 a=1 b=2 ) fill:64 "
    "download:512 sync pop";

TEST_F(CudaTrace, LinksEachPieceOfWorkToItsCallAndRanges) {
  const TracedEvents trace = Trace("", kStep);
  EXPECT_THAT(
      trace.WorkInWords(),
      ElementsAre(
          "GPU 0 queue 7: Host to device, 4096 ns, 4096 bytes, pageable, by cudaMemcpy, in step",
          "GPU 0 queue 9: fill(int*), 30000 ns, by cuLaunchKernelEx, in step/inner",
          "GPU 0 queue 9: a, 10000 ns, node, by cuGraphLaunch, in step",
          "GPU 0 queue 9: b, 20000 ns, node, by cuGraphLaunch, in step",
          "GPU 0 queue 9: Fill, 64 ns, 64 bytes, by cudaMemset, in step",
          "GPU 0 queue 9: Device to host, 512 ns, 512 bytes, by cudaMemcpy, in step"));
  EXPECT_THAT(
      trace.Names(trace.Calls()),
      ElementsAre("cudaMemcpy", "cuLaunchKernelEx", "cuStreamBeginCapture", "cuLaunchKernelEx",
                  "cuLaunchKernelEx", "cuStreamEndCapture", "cuGraphInstantiateWithFlags",
                  "cuGraphLaunch", "cudaMemset", "cudaMemcpy", "cudaDeviceSynchronize"));
  EXPECT_EQ(trace.Tables().Names()[trace.Work().back().detail], "device to pinned");
  EXPECT_EQ(trace.Tables().Shapes()[trace.Work().at(1).detail].block_x, 128U);
  EXPECT_EQ(trace.Tables().Devices().at(0).model, "H100");
  EXPECT_THAT(trace.Tables().Notes(), IsEmpty());
  EXPECT_THAT(last_.out, HasSubstr("work done: 6\n"));
}

TEST_F(CudaTrace, PutsEverythingOnOneClock) {
  const TracedEvents trace = Trace("", "push:step mark:go long=2000 sync pop");
  const Event range = trace.Of(EventKind::kRange).at(0);
  const Event kernel = trace.Work().at(0);
  const Event mark = trace.Of(EventKind::kMark).at(1);  // The first is the program's start.
  EXPECT_LE(range.begin_ns, mark.begin_ns);
  EXPECT_LE(mark.begin_ns, kernel.begin_ns);
  EXPECT_LE(kernel.End(), trace.Of(EventKind::kWait).at(0).End());
  EXPECT_LE(trace.Of(EventKind::kWait).at(0).End(), range.End());
}

TEST_F(CudaTrace, CanLeaveOutTheCallsAndStillSelectByRange) {
  const TracedEvents trace = Trace("--no-api-calls --range inner", kStep);
  EXPECT_THAT(trace.WorkInWords(),
              ElementsAre("GPU 0 queue 9: fill(int*), 30000 ns, in step/inner"));
  EXPECT_THAT(trace.Calls(), IsEmpty());
  EXPECT_EQ(Trace("--no-api-calls", kStep).Work().size(), 6U);
}

TEST_F(CudaTrace, TracksMemoryAndSensors) {
  const TracedEvents trace = Trace("", "malloc:1000 malloc:24 free:1000 malloc:6 sleep:700");
  EXPECT_THAT(trace.Levels("GPU 0 memory in use"), ElementsAre(1000, 1024, 24, 30));
  EXPECT_THAT(trace.Levels("GPU 0 clock"), ElementsAre(1980));
  EXPECT_THAT(trace.Levels("GPU 0 memory clock"), ElementsAre(2619));
  EXPECT_THAT(trace.Levels("GPU 0 power"), ElementsAre(412.5));
  EXPECT_THAT(trace.Levels("GPU 0 temperature"), IsEmpty());
}

TEST_F(CudaTrace, FollowsTheStartAndStopCalls) {
  const std::string script = "a=1 start b=500 stop c=1 start d=1";
  const TracedEvents paused = Trace("--paused", script);
  EXPECT_THAT(paused.Names(paused.Work()), ElementsAre("b", "d"));
  const TracedEvents running = Trace("", script);
  EXPECT_THAT(running.Names(running.Work()), ElementsAre("a", "b", "d"));
}

TEST_F(CudaTrace, StartsAfterADelay) {
  const TracedEvents trace = Trace("--delay 1", "a=1 sleep:1200 b=1");
  EXPECT_THAT(trace.Names(trace.Work()), ElementsAre("b"));
}

TEST_F(CudaTrace, KeepsThreadsAndShortLivedChildrenApart) {
  const TracedEvents trace = Trace("", "child a=1 ) threads:3 repeat:500 b=1 ) ) child sync )");
  const auto process_of = [&](const Event& event) {
    return trace.Tables().Tracks()[event.track].process;
  };
  const std::vector<Event> work = trace.Work();
  ASSERT_EQ(work.size(), 1501U);
  EXPECT_NE(process_of(work.front()), process_of(work.back()));
  std::set<uint32_t> threads;
  for (const Event& call : trace.Calls()) threads.insert(call.track);
  EXPECT_EQ(threads.size(), 4U);
  std::set<uint32_t> launchers;
  std::set<uint64_t> ids;
  for (const Event& kernel : work) {
    launchers.insert(kernel.thread - 1);
    ids.insert(kernel.launch);
  }
  EXPECT_EQ(launchers, threads);
  EXPECT_EQ(ids.size(), work.size());
  EXPECT_EQ(trace.Dropped(), 0U);
}

TEST_F(CudaTrace, CountsWhatIsLost) {
  const TracedEvents trace = Trace("", "drop:5 a=1 endless=1");
  EXPECT_THAT(trace.Names(trace.Work()), ElementsAre("a"));
  EXPECT_EQ(trace.Dropped(), 6U);
}

TEST_F(CudaTrace, CountsWhatAnIncompleteRecordHides) {
  const TracedEvents trace = Trace("", "repeat:5 a=1 ) spoil repeat:4 b=1 )");
  EXPECT_GE(trace.Dropped(), 1U);
  EXPECT_EQ(trace.Work().size() + trace.Dropped(), 9U);
  EXPECT_THAT(trace.Tables().Notes(), Contains(Field(&record::Note::code, "partial_recording")));
}

TEST_F(CudaTrace, MakesWayForTheProgramsOwnProfiler) {
  const TracedEvents trace = Trace("", "a=1 profiler b=1");
  EXPECT_THAT(last_.out, HasSubstr("subscribed: 1"));
  EXPECT_THAT(trace.Names(trace.Work()), ElementsAre("a"));
  EXPECT_THAT(trace.Tables().Notes(), Contains(Field(&record::Note::code, "other_profiler")));
}

}  // namespace
}  // namespace ridge::test
