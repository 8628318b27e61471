#include <gmock/gmock.h>

#include "analysis/compare/steps.hpp"
#include "store/workload/launch_classes.hpp"
#include "support/analysis_helpers.hpp"

namespace ridge {
namespace {
using test::WorkloadBuilder;
using testing::AllOf;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::Field;

Verdict VerdictOn(const std::vector<double>& current_us, double threshold_percent = 3) {
  Stratum stratum{{100, 100.5, 99.5, 100, 101}, current_us};
  for (double& duration : stratum.baseline_ns) duration *= 1000;
  for (double& duration : stratum.current_ns) duration *= 1000;
  return Judge(SpeedupOf({stratum}), threshold_percent);
}

TEST(Speedup, AllowsForNoiseAndNeedsSeveralLaunches) {
  EXPECT_EQ(VerdictOn({50, 51, 49}), Verdict::kFaster);
  EXPECT_EQ(VerdictOn({105, 105.2, 104.8}), Verdict::kSlower);
  EXPECT_EQ(VerdictOn({105, 105.2, 104.8}, 10), Verdict::kSame);
  EXPECT_EQ(VerdictOn({102, 102, 102}), Verdict::kSame);
  EXPECT_EQ(VerdictOn({50}), Verdict::kUndecided);
  EXPECT_EQ(VerdictOn({20, 50, 300}), Verdict::kUndecided);
}

TEST(Speedup, ATickOfTheTimerIsNoChange) {
  EXPECT_EQ(Judge(SpeedupOf({{{832, 832, 832}, {896, 896, 896}}}), 3), Verdict::kSame);
}

// Launches of `kernel` that last `microseconds`, on a grid of that many `workgroups`.
void Launch(WorkloadBuilder& workload, const std::string& kernel, int count, double microseconds,
            const WorkloadBuilder::Counters& counters = {}, double workgroups = 4) {
  workload.Get().shapes.push_back({.grid_size = 256 * workgroups, .workgroup_size = 256});
  for (int i = 0; i < count; ++i) {
    workload.Launch(kernel, 1000 * microseconds, counters).Latest().shape =
        workload.Get().shapes.size() - 1;
  }
}

struct Compared {
  Analysis baseline;
  Analysis current;
  Comparison comparison;

  Compared(WorkloadBuilder& before, WorkloadBuilder& after)
      : baseline(AnalyzeTiming(before.Fact("num_xcd", 1).Build(), {}, 10)),
        current(AnalyzeTiming(after.Fact("num_xcd", 1).Build(), {}, 10)),
        comparison(Compare(baseline, current)) {
    ExplainChanges(test::BuiltInCatalog(), baseline, current, comparison);
  }
  [[nodiscard]] Verdict Overall() const { return OverallVerdict(comparison); }
};

TEST(Check, AnotherMixOfSizesIsNoChange) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  Launch(before, "gemm", 9, 10, {}, 1);
  Launch(before, "gemm", 3, 100, {}, 10);
  Launch(after, "gemm", 3, 10, {}, 1);
  Launch(after, "gemm", 9, 100, {}, 10);
  EXPECT_EQ(Compared(before, after).comparison.pairs.at(0).speedup.value, 1);
}

TEST(Check, CausesAreComparedClassByClass) {
  const auto mix = [](int small, int large, double large_misses) {
    WorkloadBuilder workload;
    Launch(workload, "gemm", small, 10, {{"SQ_INSTS_SALU", 1e5}, {"TCC_MISS_sum", 1e4}}, 1);
    Launch(workload, "gemm", large, 100, {{"SQ_INSTS_SALU", 1e6}, {"TCC_MISS_sum", large_misses}},
           10);
    return workload;
  };
  for (const bool has_classes : {false, true}) {
    for (const auto& [small, large] : {std::pair(9, 3), std::pair(9, 1), std::pair(4, 20)}) {
      WorkloadBuilder before = mix(3, 9, 1e5);
      WorkloadBuilder after = mix(small, large, 2e5);
      for (WorkloadBuilder* side : {&before, &after}) {
        if (has_classes) AssignLaunchClasses(side->Get());
      }
      const KernelPair pair = Compared(before, after).comparison.pairs.at(0);
      EXPECT_EQ(pair.speedup.value, 1);
      // Both sides count as a quarter small and three quarters large.
      EXPECT_THAT(pair.moves, ElementsAre(AllOf(Field(&Move::metric, "l2.misses"),
                                                Field(&Move::baseline, DoubleEq(77'500)),
                                                Field(&Move::current, DoubleEq(152'500)))));
    }
  }
}

TEST(Check, LaunchesWithNoTimeAreNoGain) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  Launch(before, "some", 10, 100);
  Launch(before, "all", 10, 50);
  Launch(after, "some", 5, 100);
  Launch(after, "some", 5, kUnknown);
  Launch(after, "all", 10, kUnknown);
  const Comparison comparison = Compared(before, after).comparison;
  EXPECT_EQ(comparison.total.speedup.value, 1);
  EXPECT_THAT(comparison.notes, ElementsAre(Field(&Note::code, "untimed_launches")));
}

TEST(Check, ARareLargeLaunchCountsByItsTime) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  for (WorkloadBuilder* side : {&before, &after}) Launch(*side, "gemm", 10, 10, {}, 1);
  Launch(before, "gemm", 3, 100, {}, 10);
  Launch(after, "gemm", 3, 200, {}, 10);
  const Compared compared(before, after);
  EXPECT_DOUBLE_EQ(compared.comparison.pairs.at(0).speedup.value, 400.0 / 700);
  EXPECT_EQ(compared.Overall(), Verdict::kSlower);
}

TEST(Check, ANegligibleKernelIsReportedButDecidesNothing) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  for (WorkloadBuilder* side : {&before, &after}) Launch(*side, "main", 5, 1000);
  Launch(before, "tiny", 5, 2);
  Launch(after, "tiny", 5, 4);
  const Compared compared(before, after);
  EXPECT_EQ(compared.comparison.pairs.at(1).speedup.verdict, Verdict::kSlower);
  EXPECT_EQ(compared.Overall(), Verdict::kSame);
}

TEST(Check, TheSameCyclesInMoreTimeEverywhereIsTheClock) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  for (const char* kernel : {"a", "b"}) {
    Launch(before, kernel, 5, 100, {{"GRBM_GUI_ACTIVE", 1e5}});
    Launch(after, kernel, 5, 110, {{"GRBM_GUI_ACTIVE", 1e5}});
  }
  const Compared compared(before, after);
  EXPECT_EQ(compared.Overall(), Verdict::kSame);
  EXPECT_DOUBLE_EQ(compared.comparison.clock_ratio, 1 / 1.1);
  EXPECT_THAT(compared.comparison.notes, ElementsAre(Field(&Note::code, "clock_changed")));

  Launch(before, "c", 5, 50, {{"GRBM_GUI_ACTIVE", 5e4}});
  Launch(after, "c", 5, 70, {{"GRBM_GUI_ACTIVE", 6.4e4}});
  EXPECT_EQ(Compared(before, after).Overall(), Verdict::kSlower);
}

TEST(Check, OneKernelAloneCannotBlameTheClock) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  for (WorkloadBuilder* side : {&before, &after})
    Launch(*side, "a", 5, 100, {{"GRBM_GUI_ACTIVE", 1e5}});
  Launch(before, "b", 5, 100, {{"GRBM_GUI_ACTIVE", 1e5}});
  Launch(after, "b", 5, 110, {{"GRBM_GUI_ACTIVE", 1e5}});
  EXPECT_EQ(Compared(before, after).Overall(), Verdict::kSlower);
}

TEST(Check, CausesThatWentTheWayOfTheTimeComeFirst) {
  WorkloadBuilder before;
  WorkloadBuilder after;
  Launch(before, "k", 5, 100,
         {{"TCC_MISS_sum", 1e6}, {"SQ_INSTS_SALU", 9e6}, {"TCC_ATOMIC_sum", 1}});
  Launch(after, "k", 5, 130,
         {{"TCC_MISS_sum", 1.4e6}, {"SQ_INSTS_SALU", 3e6}, {"TCC_ATOMIC_sum", 90}});
  EXPECT_THAT(Compared(before, after).comparison.pairs.at(0).moves,
              ElementsAre(Field(&Move::metric, "l2.misses"), Field(&Move::metric, "inst.scalar")));
}

}  // namespace
}  // namespace ridge
