// The real collector, in a program on the scripted GPU.

#include <set>

#include "collectors/cuda/scripted_machine.hpp"

namespace ridge::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Collector = ScriptedMachine;

constexpr size_t kSummaryPasses = 2;

std::set<DispatchIndex> CountedLaunches(const Workload& workload) {
  std::set<DispatchIndex> counted;
  for (const Pass& pass : workload.passes)
    counted.insert(pass.dispatches.begin(), pass.dispatches.end());
  return counted;
}

TEST_F(Collector, RecordsEveryLaunchWithItsShapeAndDevice) {
  const Workload workload = Profile("", "repeat:100 copy=3 _Z4fillPi=5 )");
  EXPECT_THAT(last_.out, HasSubstr("work done: 800\n"));
  EXPECT_EQ(CountedWork(workload), Repeated(100, {3, 5}));
  EXPECT_EQ(workload.kernels.at(1).name, "fill(int*)");
  EXPECT_EQ(workload.shapes.at(0).grid_size, 8 * 128);
  EXPECT_EQ(workload.shapes.at(0).vgprs, 40);
  EXPECT_EQ(workload.devices.at(0).model, "H100");
  EXPECT_EQ(workload.devices.at(0).Fact("hbm_bw"), 3352.32);
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_F(Collector, StopsCountingAndTakesTimesFromUndisturbedLaunches) {
  const Workload workload = Profile("--replay rotate", "repeat:3000 copy=3 )");
  EXPECT_LT(*CountedLaunches(workload).rbegin(), 100U);
  EXPECT_THAT(CountedWork(workload), Each(3));
  EXPECT_THAT(workload.dispatches, Each(testing::Field(&Dispatch::duration_ns, 30'000)));
  EXPECT_TRUE(workload.dispatches.front().duration_from_class);
  EXPECT_FALSE(workload.dispatches.back().duration_from_class);
}

struct Pattern {
  const char* name;
  const char* turn;
  std::vector<int> work;
};

class SameNameAndGrid : public ScriptedMachine, public testing::WithParamInterface<Pattern> {};

TEST_P(SameNameAndGrid, KeepsDifferentWorkApart) {
  for (const char* replay : {"auto", "rotate"}) {
    const Workload workload = Profile(Format("--overwrite --replay {}", replay),
                                      Format("repeat:300 {} )", GetParam().turn));
    EXPECT_EQ(CountedWork(workload), Repeated(300, GetParam().work)) << replay;
  }
}

INSTANTIATE_TEST_SUITE_P(
    , SameNameAndGrid,
    testing::Values(
        Pattern{"Sizes", "k=1000 k=1001 k=4000", {1000, 1001, 4000}},
        Pattern{"Seeds", "seed k=10", {10}},
        Pattern{"SeedsAndSizes", "seed k=100 seed k=104", {100, 104}},
        Pattern{"Data", "data:10 k=0 data:30 k=0", {10, 30}},
        Pattern{"CloseData", "data:100 k=0 k=0 data:102 k=0", {100, 100, 102}},
        Pattern{"RareData", "data:1 repeat:7 k=0 ) data:50 k=0", {1, 1, 1, 1, 1, 1, 1, 50}}),
    [](const auto& test) { return test.param.name; });

// Kernels of 1 to 12 us, among which one has two sizes, one two shapes, and one a seed.
TEST_F(Collector, KeepsWorkApartAmongShortNoisyKernels) {
  for (const int seed : {1, 2}) {
    const Workload workload =
        Profile(Format("--overwrite --replay {}", seed == 1 ? "auto" : "rotate"),
                Format("noise:{} unit:100 repeat:300 blocks:8 a=10 a=12 b=40 blocks:64 b=120 ) "
                       "repeat:300 seed c=15 )",
                       seed));
    std::vector<int> expected = Repeated(300, {10, 12, 40, 120});
    expected.resize(1500, 15);
    const std::vector<int> work = CountedWork(workload);
    ASSERT_EQ(work.size(), expected.size());
    for (size_t i = 0; i < work.size(); ++i)
      EXPECT_THAT(work[i], testing::AnyOf(expected[i], 0)) << i;
    EXPECT_LE(std::ranges::count(work, 0), 15) << "only outliers may go without counters";
    EXPECT_EQ(workload.shapes.size(), 2U);
  }
}

// As in decoding, where a cache is copied that grows at every step.
TEST_F(Collector, GetsPastTheSummaryThoughEveryTurnBringsANewTinyShape) {
  std::string turn = "tiny=1 blocks:8";
  for (int i = 0; i < 20; ++i) turn += Format(" k{}=400", i);
  std::string script = "noise:3 unit:100";
  for (int i = 0; i < 60; ++i) script += Format(" blocks:{} {}", 8 + i, turn);
  const std::vector<int> work = CountedWork(Profile("--replay rotate", script));
  EXPECT_GE(std::ranges::count(work, 400), 1100) << "of 1200";
}

TEST_F(Collector, CountsAgainWhenTheWorkChangesLater) {
  const Workload workload =
      Profile("", "data:10 repeat:200 k=0 ) data:30 repeat:20 k=0 ) sleep:400 repeat:400 k=0 )");
  std::vector<int> expected(620, 30);
  std::fill_n(expected.begin(), 200, 10);
  EXPECT_EQ(CountedWork(workload), expected);
}

TEST_F(Collector, GivesALaunchThatResemblesNoneNoCounters) {
  const std::vector<int> work = CountedWork(Profile("", "repeat:200 k=10 ) data:90 k=10"));
  EXPECT_EQ(work.at(199), 10);
  EXPECT_EQ(work.at(200), 0);
}

TEST_F(Collector, CompletesALargeLoopWhoseLengthAliasesWithThePasses) {
  std::string turn;
  std::vector<int> work;
  for (int i = 0; i < 128; ++i) {
    turn += Format("k{}={} ", i, 10 + i % 3);
    work.push_back(10 + i % 3);
  }
  const Workload workload = Profile("--replay rotate", Format("repeat:40 {} )", turn));
  EXPECT_EQ(CountedWork(workload), Repeated(40, work));
  EXPECT_LT(*CountedLaunches(workload).rbegin(), 128U * 30);
}

TEST_F(Collector, CoversSeededKernelsOfALargeLoop) {
  std::string turn = "seed";
  for (int i = 0; i < 20; ++i) turn += Format(" k{}=5", i);
  EXPECT_THAT(CountedWork(Profile("--replay-budget 60", Format("repeat:50 {} )", turn))), Each(5));
}

TEST_F(Collector, CompletesAShortLoopAfterManySetUpKernels) {
  std::string set_up;
  for (int i = 0; i < 20; ++i) set_up += Format("k{}=1 ", i);
  EXPECT_EQ(CountedWork(Profile("--replay rotate", set_up + "repeat:100 a=7 )")).back(), 7);
}

TEST_F(Collector, ReplaysKernelsThatAreLaunchedOnce) {
  EXPECT_THAT(CountedWork(Profile("", "a=1 b=2 b=3")), ElementsAre(1, 2, 3));
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
}

TEST_F(Collector, GivesAShortProgramTheSummaryFirst) {
  const Workload workload = Profile("--replay-budget 0", "repeat:5 a=1 ) repeat:2 b=2 c=3 )");
  EXPECT_THAT(CountedWork(workload, kSummaryPasses), ElementsAre(1, 1, 1, 1, 1, 2, 3, 2, 3));
  EXPECT_THAT(CountedWork(workload), Each(0));
}

TEST_F(Collector, ReadsCountersOfSeveralRunsByReplay) {
  folder_.Write("counters",
                "\xef\xbb\xbfpmc: A__twice.sum; b__one.sum\r\n\r\n# none\r\nsmsp__sass_c.sum\r\n");
  const Workload workload = Profile("--counters counters", "repeat:50 a=1 ) repeat:50 b=2 )");
  EXPECT_EQ(workload.passes.size(), 3U);
  EXPECT_EQ(CountedWork(workload).front(), 1);
  EXPECT_EQ(CountedWork(workload).back(), 2);
}

TEST_F(Collector, TimesCollectivesWithoutCountingThem) {
  const Workload workload = Profile("--collective ^mine", "repeat:60 a=1 ncclDevKernel=2 mine=3 )");
  EXPECT_EQ(CountedWork(workload), Repeated(60, {1, 0, 0}));
  EXPECT_THAT(CountedLaunches(workload),
              Each(testing::ResultOf([](uint32_t i) { return i % 3; }, 0)));
  EXPECT_EQ(workload.dispatches.at(1).duration_ns, 20'000);
  EXPECT_THAT(last_.err, Not(HasSubstr("--resume")));
}

TEST_F(Collector, SelectsByNameNumberAndRange) {
  const std::string script =
      "push:outer repeat:12 data:0 ab=1 push:inner data:10 ab=1 cd=2 pop ) ef=3";
  EXPECT_EQ(Profile("-k 'a.$' ef --exclude-kernel f", script).dispatches.size(), 24U);
  EXPECT_THAT(CountedWork(Profile("--overwrite -k ab --launches 5,10", script)),
              ElementsAre(1, 11));
  EXPECT_EQ(Profile("--overwrite -k cd --launches 1-/5", script).dispatches.size(), 3U);
  const Workload inner = Profile("--overwrite --range inner", script);
  EXPECT_EQ(CountedWork(inner), Repeated(12, {11, 12}));
  EXPECT_THAT(inner.range_stacks.at(inner.dispatches.at(0).ranges), ElementsAre("outer", "inner"));
}

TEST_F(Collector, FollowsTheProgramsProfilerCalls) {
  EXPECT_THAT(CountedWork(Profile("--paused", "a=1 start a=2 stop a=3")), ElementsAre(2));
  EXPECT_THAT(CountedWork(Profile("--overwrite", "a=1 stop a=2 start a=3")), ElementsAre(1, 3));
}

TEST_F(Collector, RecordsOnlyTheChosenTimes) {
  EXPECT_THAT(CountedWork(Profile("--delay 1 --duration 2s", "a=1 sleep:1500 a=2 sleep:2000 a=3")),
              ElementsAre(2));
}

TEST_F(Collector, LeavesOutLaunchesThatFail) {
  EXPECT_EQ(CountedWork(Profile("", "repeat:60 a=1 refused=2 )")), Repeated(60, {1}));
}

TEST_F(Collector, SaysHowMuchAnIncompleteRecordHides) {
  const Workload workload = Profile("--no-counters", "repeat:5 a=1 ) spoil repeat:4 b=1 )");
  ASSERT_THAT(NoteCodes(workload), ElementsAre("partial_recording", "dropped_events"));
  EXPECT_THAT(workload.notes[0].message,
              HasSubstr(Format("about {} record", 9 - workload.dispatches.size())));
}

TEST_F(Collector, KeepsThreadsApart) {
  const Workload workload = Profile("--replay rotate", "threads:4 repeat:200 a=1 a=2 ) )");
  const std::vector<int> work = CountedWork(workload);
  EXPECT_EQ(std::ranges::count(work, 1), 800);
  EXPECT_EQ(std::ranges::count(work, 2), 800);
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_F(Collector, FollowsChildrenThatEndWithoutExitHandlers) {
  const Workload workload = Profile("", "child repeat:50 a=1 ) ) child repeat:50 a=2 ) )");
  EXPECT_EQ(CountedWork(workload).size(), 100U);
  EXPECT_EQ(workload.dispatches.back().process, 1);
  EXPECT_EQ(CountedWork(workload).back(), 2);
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_F(Collector, KeepsWhatAKilledProgramDid) {
  EXPECT_EQ(Try("", "repeat:20 a=1 ) sleep:1000 kill").status, 137);
  EXPECT_EQ(CountedWork(Read()), Repeated(20, {1}));
  EXPECT_THAT(NoteCodes(Read()), ElementsAre("partial_recording"));
}

TEST_F(Collector, StillTimesWithoutCounters) {
  for (const auto& [mode, cure] :
       {std::pair("denied", "NVreg_RestrictProfiling"), std::pair("busy", "dcgmi")}) {
    const Outcome outcome =
        Shell(Format("SCRIPTED_GPU={} {}", mode, Command("--overwrite", "repeat:9 a=2 )")));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(cure));
    EXPECT_EQ(Read().dispatches.size(), 9U);
    EXPECT_THAT(Read().dispatches, Each(testing::Field(&Dispatch::duration_ns, 20'000)));
    EXPECT_THAT(Shell(Format("SCRIPTED_GPU={} ridge doctor", mode)).out, HasSubstr(cure));
  }
}

TEST_F(Collector, StopsCountingWhenTheBudgetIsSpent) {
  const Workload workload = Profile("--replay rotate --counting-budget 0", "repeat:9 a=2 )");
  EXPECT_THAT(CountedLaunches(workload), IsEmpty());
  EXPECT_THAT(NoteCodes(workload), ElementsAre("counting_budget"));
}

TEST_F(Collector, MakesWayForTheProgramsOwnProfiler) {
  const Workload workload = Profile("", "a=1 profiler a=2");
  EXPECT_THAT(last_.out, HasSubstr("subscribed: 1\nwork done: 3\n"));
  EXPECT_THAT(CountedWork(workload), ElementsAre(1));
  EXPECT_THAT(NoteCodes(workload), ElementsAre("other_profiler"));
}

TEST_F(Collector, ReportsAFullDiskAndLetsTheProgramFinish) {
  const Outcome outcome = Shell(
      "ridge profile -d w -- bash -c 'ulimit -f 8; exec scripted_program a=1 sleep:400 repeat:5000 "
      "seed a=1 \\)'");
  EXPECT_THAT(outcome.out, HasSubstr("work done: 5001\n"));
  EXPECT_THAT(outcome.err, HasSubstr("File too large. The program goes on"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(CountedWork(Read()).at(0), 1);
}

TEST_F(Collector, ExportsOnlyItsEntryPoints) {
  const Outcome symbols =
      RunProgram({"nm", "-Dj", "--defined-only", BuildPath("lib/ridge/libridge_cuda.so")});
  EXPECT_EQ(symbols.out,
            "InitializeInjection\nInitializeInjectionNvtx2\nRidgeCountRuns\nRidgeFitTimerPass\n"
            "RidgeProbe\nRidgeRunTimer\n");
}

}  // namespace
}  // namespace ridge::test
