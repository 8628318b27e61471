// The timeline that the real collector gives under both commands, in a program on the scripted SDK.

#include "collectors/rocm/scripted_rocm_machine.hpp"
#include "support/call_sites.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using timeline::Event;
using timeline::EventKind;

class HipTimeline : public ScriptedRocmMachine, public testing::WithParamInterface<std::string> {
 protected:
  TracedEvents Trace(const std::string& options, const std::string& script) {
    last_ = Shell(Format("ridge {} -p w --overwrite {} -- scripted_hip_program {}", GetParam(),
                         options, script));
    EXPECT_EQ(last_.status, 0) << last_.err;
    return EventsOf(Path("w"));
  }
};
using HipTrace = HipTimeline;

TEST_P(HipTimeline, GivesWorkAndWaitsTheirCallSites) {
  Trace("", "hipMemcpyAsync=0,100,1,5000,4096 hipLaunchKernel=scale hipDeviceSynchronize");
  for (const std::string kind : {"kernel", "copy", "wait"})
    EXPECT_THAT(ContextsOf(Path("w"), "kind = '" + kind + "'"),
                ElementsAre(HasSubstr("main program.cpp:")));
}

TEST_P(HipTimeline, GivesTheKnownTimeline) {
  const TracedEvents trace = Trace(
      "",
      "push=step mark=go hipMemcpyAsync=0,100,1,5000,4096 ns=7000 hipLaunchKernel=_Z5scalePf "
      "hipGetLastError gpu=1 ns=20000000 hipGraphLaunch=node,2 hipMemcpyAsync=2,6000,1,5000,64 "
      "hipDeviceSynchronize pop");
  EXPECT_THAT(
      trace.WorkInWords(),
      ElementsAre("GPU 0 copy engines: Host to device, 4096 ns, 4096 bytes, pageable, by "
                  "hipMemcpyAsync, in step",
                  "GPU 0 queue 3: scale(float*), 7000 ns, by hipLaunchKernel, in step",
                  "GPU 1 queue 3: node, 20000000 ns, node, by hipGraphLaunch, in step",
                  "GPU 1 queue 3: node, 20000000 ns, node, by hipGraphLaunch, in step",
                  "GPU 1 copy engines: Peer to peer, 64 ns, 64 bytes, by hipMemcpyAsync, in step"));
  EXPECT_EQ(trace.Calls().size(), 5U);
  for (const Event& work : trace.Work()) EXPECT_EQ(work.thread, trace.Calls().at(0).track + 1);
  std::vector<uint64_t> sequences;
  for (const Event& kernel : trace.Of(EventKind::kKernel))
    sequences.push_back(record::SequenceOf(kernel.launch));
  EXPECT_THAT(sequences, ElementsAre(0, 1, 2));
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kRange)), ElementsAre("step"));
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kMark)), testing::Contains("go"));
  const Event wait = trace.Of(EventKind::kWait).at(0);
  constexpr int64_t kClockErrorNs = 10'000;
  EXPECT_LE(trace.Work().back().End(), wait.End() + kClockErrorNs);
  EXPECT_LE(wait.End(), trace.Of(EventKind::kRange).at(0).End());
  EXPECT_EQ(trace.Tables().Shapes()[trace.Work().at(1).detail].work_items, 1024U);
  EXPECT_EQ(trace.Tables().Devices().size(), 2U);
  EXPECT_THAT(last_.out, HasSubstr("0 serialised"));
}

TEST_P(HipTrace, TellsPageableCopiesFromPinnedOnesEvenWithoutCalls) {
  const TracedEvents trace =
      Trace("--no-api-calls",
            "hipHostMalloc=1000,100 hipHostRegister=2000,100 hipMemcpyAsync=0,1099,1,9000,1 "
            "hipMemcpyAsync=0,1100,1,9000,2 hipMemcpyAsync=1,9000,0,2050,3 hipFree=1000 "
            "hipMemcpyAsync=1,9000,0,1000,4");
  EXPECT_THAT(trace.WorkInWords(),
              ElementsAre("GPU 0 copy engines: Host to device, 1 ns, 1 bytes",
                          "GPU 0 copy engines: Host to device, 2 ns, 2 bytes, pageable",
                          "GPU 0 copy engines: Device to host, 3 ns, 3 bytes",
                          "GPU 0 copy engines: Device to host, 4 ns, 4 bytes, pageable"));
  EXPECT_THAT(trace.Calls(), IsEmpty());
  EXPECT_THAT(trace.Levels("GPU 0 pinned host memory"), ElementsAre(100, 0));
}

TEST_P(HipTimeline, TracksMemoryAndSensorsOfEachGpu) {
  const std::string monitor = "sys/bus/pci/devices/0000:02:00.0/hwmon/hwmon3/";
  folder_.Write(monitor + "freq1_input", "2100000000\n");
  folder_.Write(monitor + "power1_average", "550500000\n");
  folder_.Write(monitor + "temp2_input", "61000\n");
  const TracedEvents trace = Trace("",
                                   "hipMalloc=4096,1000 gpu=1 hipMalloc=8192,24 hipMalloc=16384,6 "
                                   "hipFree=8192 launch=a sleep=700");
  EXPECT_THAT(trace.Levels("GPU 0 memory in use"), ElementsAre(1000));
  EXPECT_THAT(trace.Levels("GPU 1 memory in use"), ElementsAre(24, 30, 6));
  EXPECT_THAT(trace.Levels("GPU 1 clock"), ElementsAre(2100));
  EXPECT_THAT(trace.Levels("GPU 1 power"), ElementsAre(550.5));
  EXPECT_THAT(trace.Levels("GPU 1 temperature"), ElementsAre(61));
  EXPECT_THAT(trace.Levels("GPU 1 memory clock"), IsEmpty());
  EXPECT_THAT(trace.Levels("GPU 0 clock"), IsEmpty());
}

TEST_P(HipTimeline, FollowsPauseAndResume) {
  const TracedEvents trace =
      Trace("--paused", "hipLaunchKernel=a resume hipLaunchKernel=b pause hipLaunchKernel=c fork");
  EXPECT_THAT(trace.Names(trace.Work()), ElementsAre("b"));
  EXPECT_EQ(trace.Dropped(), 0U);
}

TEST_P(HipTrace, HasEachRangeAndKernelOnceBesideTheGuestForLocks) {
  const TracedEvents trace =
      Trace("--locks", "push=step hipLaunchKernel=a hipDeviceSynchronize pop");
  EXPECT_THAT(trace.WorkInWords(), ElementsAre(HasSubstr("by hipLaunchKernel, in step")));
  EXPECT_THAT(trace.Names(trace.Of(EventKind::kRange)), ElementsAre("step"));
}

TEST_P(HipTrace, CountsWorkThatOutlastsTheProgram) {
  const TracedEvents trace =
      Trace("", "hipLaunchKernel=a hipDeviceSynchronize hipLaunchKernel=b _exit");
  EXPECT_THAT(trace.Names(trace.Work()), ElementsAre("a"));
  EXPECT_EQ(trace.Dropped(), 1U);
}

TEST_P(HipTimeline, KeepsWhatAKilledProgramDid) {
  last_ = Shell(
      Format("ridge {} -p w -- scripted_hip_program hipLaunchKernel=a hipDeviceSynchronize kill",
             GetParam()));
  EXPECT_EQ(last_.status, 137);
  EXPECT_THAT(EventsOf(Path("w")).WorkInWords(), ElementsAre(HasSubstr("by hipLaunchKernel")));
}

const auto kByCommand = [](const auto& test) { return test.param.substr(0, test.param.find(' ')); };
INSTANTIATE_TEST_SUITE_P(, HipTimeline, testing::Values("trace", "profile --no-counters"),
                         kByCommand);
INSTANTIATE_TEST_SUITE_P(, HipTrace, testing::Values("trace"), kByCommand);

}  // namespace
}  // namespace ridge::test
