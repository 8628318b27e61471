// What the collector must leave alone. The scripted GPU aborts where a real one would hang.

#include "collectors/cuda/scripted_machine.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kModule = "module:$GPU/module-1.cubin ";

class Replay : public ScriptedMachine {
 protected:
  // Only replay gives a single launch every pass.
  bool HappensAfter(const std::string& script) {
    return CountedWork(Profile("--overwrite", script + " copy=2")).back() == 2;
  }
};

TEST_F(Replay, HappensAfterSafeCalls) {
  for (const char* script :
       {"call:cuMemAlloc_v2 call:cuMemAllocAsync_ptsz call:cuMemcpyHtoD_v2 call:cuEventRecord",
        "call:cuMemCreate call:cuMemMap call:cuMemSetAccess call:cuMemPoolCreate",
        "call:cuMemHostAlloc", "loader", "call:cuMemAllocManaged pool sleep:200",
        "open:/dev/urandom"}) {
    EXPECT_TRUE(HappensAfter(script)) << script;
  }
}

TEST_F(Replay, IsWithheldAfterAnyOtherCall) {
  for (const std::string call :
       {"cuNotInventedYet", "cuCtxEnablePeerAccess", "cuIpcGetMemHandle", "cuMemHostRegister_v2",
        "cuMemPoolExportPointer", "cuMemPoolImportFromShareableHandle", "cuMemPoolSetAccess",
        "cuMemGetHandleForAddressRange", "cuPointerSetAttribute", "cuGraphicsMapResources",
        "cuImportExternalMemory", "cuMulticastCreate", "cuGraphAddMemAllocNode"}) {
    EXPECT_FALSE(HappensAfter("call:" + call)) << call;
    EXPECT_THAT(last_.err, HasSubstr("the program called " + call));
  }
}

TEST_F(Replay, IsWithheldFromMemoryThatOthersReach) {
  for (const char* script :
       {"host call:cuMemCreate", "host call:cuMemPoolCreate",
        "call:cuMemCreate gpu:1 call:cuMemSetAccess", "call:cuMemCreate host call:cuMemSetAccess",
        "call:cuMemHostAlloc loader sleep:200", "call:cuMemHostAlloc listener sleep:200",
        "module:$GPU/module-2.cubin loader", "context", "ncclDevKernel=1", "open:/dev/pts"}) {
    EXPECT_FALSE(HappensAfter(script)) << script;
    EXPECT_THAT(NoteCodes(Read()), Contains("not_replayed")) << script;
  }
  EXPECT_THAT(Shell("SCRIPTED_GPU=hmm " + Command("--overwrite", "a=2")).err,
              HasSubstr("ordinary host memory"));
  EXPECT_THAT(CountedWork(Read()), ElementsAre(0));
}

TEST_F(Replay, IsWithheldFromKernelsThatPrint) {
  EXPECT_THAT(CountedWork(Profile("", Format("{} copy=1 chatty=2", kModule))), ElementsAre(1, 0));
}

TEST_F(Replay, IsNotMissedWhereRotationIsEnough) {
  const Workload workload = Profile("", "call:cuIpcGetMemHandle repeat:100 a=2 )");
  EXPECT_EQ(CountedWork(workload), Repeated(100, {2}));
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_F(Replay, CanBeForced) {
  EXPECT_THAT(NoteCodes(Profile("--launches 1", "context b=2")), ElementsAre("not_replayed"));
  EXPECT_THAT(CountedWork(Profile("--overwrite --replay kernel", "context b=2")), ElementsAre(2));
}

using Waits = ScriptedMachine;

TEST_F(Waits, OfEarlierWorkAreNotJoined) {
  for (const char* wait : {"call:cuStreamWaitValue32_v2", "call:cuLaunchHostFunc"}) {
    for (const char* options : {"", "--replay rotate", "--replay kernel", "-b 21"}) {
      const Workload workload = Profile(Format("--overwrite {}", options),
                                        Format("a=1 lower {} a=1 b=2 raise c=3", wait));
      EXPECT_THAT(last_.out, HasSubstr("work done: 7\n")) << wait << options;
      EXPECT_EQ(workload.dispatches.size(), 4U);
    }
  }
}

TEST_F(Waits, CostOnlyTheLaunchesBehindThem) {
  const Workload workload = Profile("", "lower call:cuStreamWaitValue32_v2 b=2 raise c=3");
  EXPECT_THAT(CountedWork(workload), ElementsAre(0, 3));
  EXPECT_THAT(NoteCodes(workload), ElementsAre("gpu_not_idle"));
}

TEST_F(Waits, OutlastIdleCountersAndAnotherProfiler) {
  Profile("", "a=1 lower call:cuStreamWaitValue32_v2 sleep:2400 profiler raise");
  EXPECT_THAT(last_.out, HasSubstr("subscribed: 1\n"));
}

TEST_F(Waits, OfAKernelKeepItFromBeingCounted) {
  for (const char* script :
       {"repeat:50 lower spin=1 copy=2 raise )", "blocks:1 repeat:50 lower spin=1 copy=2 raise )",
        "spin=1 lower spin=1 raise", "repeat:40 spin=1 ) other_buffer lower spin=1 raise",
        "repeat:40 spin=1 ) lower spin=2 raise", "blocks:1 repeat:40 spin=1 ) lower spin=1 raise",
        "lower spin_of_unknown_code=1 raise"}) {
    for (const char* options : {"", "--launches 1-2", "-b 21"}) {
      Profile(Format("--overwrite {}", options), Format("{}{}", kModule, script));
      EXPECT_THAT(last_.out, HasSubstr("work done")) << script << options;
    }
  }
  const Workload workload = Profile("--overwrite", Format("{} lower spin=1 raise", kModule));
  EXPECT_EQ(workload.dispatches.at(0).duration_ns, 10'000);
  EXPECT_THAT(NoteCodes(workload), ElementsAre("may_wait"));
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
}

TEST_F(Waits, AreRuledOutByTrial) {
  const auto work = [&](const char* script) {
    return CountedWork(Profile("--overwrite", Format("{}{}", kModule, script)));
  };
  EXPECT_EQ(work("repeat:3 spin=3 )"), Repeated(3, {3}));
  EXPECT_THAT(Read().notes, IsEmpty());
  EXPECT_EQ(work("repeat:200 seed spin=3 )").at(199), 3);
  // A peer, or another thread's kernel, could have raised the flag.
  EXPECT_EQ(work("context repeat:50 spin=3 )"), Repeated(50, {0}));
  EXPECT_EQ(work("threads:1 queue:1 copy=1 ) queue:2 repeat:50 spin=3 )").at(50), 0);
  EXPECT_THAT(NoteCodes(Read()), ElementsAre("may_wait"));
}

TEST_F(Waits, RuledOutInOneRunStaySoInTheNext) {
  const std::string script = Format("{} spin=3", kModule);
  EXPECT_THAT(CountedWork(Profile("", script)), ElementsAre(0));
  EXPECT_THAT(last_.err, HasSubstr("--resume"));
  EXPECT_THAT(CountedWork(Profile("--resume", script)), ElementsAre(3));
}

TEST_F(Waits, NeedNoTrialForALibraryOrOnTheUsersWord) {
  EXPECT_THAT(CountedWork(Profile("", Format("{} nvjet_like=3", kModule))), ElementsAre(3));
  EXPECT_THAT(CountedWork(Profile("--overwrite --replay kernel", Format("{} spin=3", kModule))),
              ElementsAre(3));
}

using Graphs = ScriptedMachine;

TEST_F(Graphs, AreLeftWhole) {
  const Workload workload = Profile("", "graph:100 a=1 b=2 )");
  EXPECT_EQ(CountedWork(workload), Repeated(200, {0}));
  EXPECT_EQ(workload.dispatches.back().duration_ns, 20'000);
  ASSERT_THAT(NoteCodes(workload), ElementsAre("graph_not_counted"));
  EXPECT_THAT(workload.notes[0].message, HasSubstr("--split-graphs"));
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
}

TEST_F(Graphs, CountAgainstTheShareThatIsComplete) {
  Profile("-V", "z=1 graph:3 a=1 )");
  EXPECT_THAT(last_.err, testing::ContainsRegex("2[56].[0-9]+% of GPU time has every pass"));
}

TEST_F(Graphs, AreSplitOnRequestWhileTheyNeedCounting) {
  for (const char* replay : {"auto", "rotate"}) {
    const Workload workload = Profile(Format("--overwrite --split-graphs --replay {}", replay),
                                      "z=9 graph:100 a=1 b=2 a=3 )");
    EXPECT_THAT(last_.out, HasSubstr("work done: 609\n"));
    const std::vector<int> work = CountedWork(workload);
    EXPECT_EQ(std::vector(work.begin() + 1, work.end()), Repeated(100, {1, 2, 3}));
    for (const Pass& pass : workload.passes) EXPECT_THAT(pass.dispatches, Each(testing::Lt(200U)));
  }
}

TEST_F(Graphs, AreSplitWithHostFunctionsAndAfterAnUpdate) {
  EXPECT_EQ(CountedWork(Profile("--split-graphs", "graph:60 a=1 host_node=2 )")),
            Repeated(60, {1}));
  EXPECT_THAT(last_.out, HasSubstr("work done: 180\n"));
  EXPECT_THAT(CountedWork(Profile("--overwrite --split-graphs",
                                  "graph:0 a=1 ) call:cuGraphExecUpdate_v2 again")),
              ElementsAre(1));
}

TEST_F(Graphs, AreNotSplitWhereTheirMeaningCouldChange) {
  for (const auto& [mode, script] : std::vector<std::pair<std::string, std::string>>{
           {"stubborn", "graph:5 a=1 b=2 )"},
           {"device-launch", "graph:5 a=1 b=2 )"},
           {"", "graph:5 a=1 child_node=2 )"},
           {"", "graph:5 a=1 odd=2 )"},
           {"", "module:$GPU/module-1.cubin graph:5 copy=1 unknown_code=2 )"},
           {"", "context graph:5 a=1 b=2 )"},
           {"", "call:cuGraphRetainUserObject graph:5 a=1 b=2 )"},
           {"",
            "graph:0 a=1 b=2 ) call:cuGraphNodeSetEnabled call:cuGraphExecUpdate_v2 repeat:5 again "
            ")"},
           {"", "graph:0 a=1 b=2 ) call:cuGraphExecBatchMemOpNodeSetParams repeat:5 again )"}}) {
    const std::string command = Command("--overwrite --split-graphs", script);
    EXPECT_THAT(Shell(Format("SCRIPTED_GPU={} {}", mode, command)).out,
                HasSubstr("work done: 15\n"));
    EXPECT_EQ(CountedWork(Read()), Repeated(10, {0})) << mode << script;
    EXPECT_THAT(NoteCodes(Read()), ElementsAre("graph_not_counted")) << mode << script;
  }
}

}  // namespace
}  // namespace ridge::test
