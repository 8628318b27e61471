// The policy's promises, on synthetic launches. replay_test.cpp scores it on whole streams.

#include "counting/policy.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <gmock/gmock.h>

namespace ridge::collector {
namespace {

using record::Replay;
using testing::ElementsAre;

constexpr int kOnlyTimed = -1;

record::Plan PlanOf(size_t passes) {
  return {std::vector<record::Pass>(passes, {{std::string(kSentinelCounter)}}), 2};
}

Request Launch(uint64_t kernel) { return {.key = {kernel << 32}}; }

// The pass in which a back end without blocks counts the launch. Each takes 10 us.
int Count(Policy& policy, const Request& request) {
  policy.Observe(request);
  const Decision decision = policy.Next({}, 0);
  if (decision.action != Decision::kStart) return kOnlyTimed;
  Finding finding = policy.Count(PassSet().set(decision.number));
  finding.launch.duration_ns = 10'000;
  policy.Seen().Add(finding);
  return static_cast<int>(decision.number);
}

std::vector<int> Count(Policy& policy, const Request& request, int launches) {
  std::vector<int> passes(launches);
  for (int& pass : passes) pass = Count(policy, request);
  return passes;
}

auto Is(Decision::Action action, size_t number = 0) { return testing::FieldsAre(action, number); }

class CountingPolicy : public testing::Test {
 protected:
  Budget budget_{2, 30, 0};
};

TEST_F(CountingPolicy, GoesThroughThePlanAndThenLeavesTwoLaunchesUndisturbed) {
  Policy policy(PlanOf(3), Replay::kNever, kRocmCosts, budget_);
  EXPECT_THAT(Count(policy, Launch(1), 5), ElementsAre(0, 1, 2, kOnlyTimed, kOnlyTimed));
  EXPECT_EQ(Count(policy, Launch(2)), 0);
}

TEST_F(CountingPolicy, SurveysATightLoopAndThenStops) {
  Policy policy(PlanOf(3), Replay::kNever, kRocmCosts, budget_);
  EXPECT_EQ(std::ranges::count(Count(policy, Launch(1), 1000), kOnlyTimed), 1000 - 32);
}

TEST_F(CountingPolicy, CountsAgainAfterFourTimesThatNoCountedLaunchExplains) {
  Policy policy(PlanOf(3), Replay::kNever, kRocmCosts, budget_);
  Count(policy, Launch(1), 100);
  for (const double time_ns : {11'000, 90'000, 90'000, 9'000, 90'000})
    policy.Seen().AddTime(Launch(1).key, time_ns);
  EXPECT_FALSE(policy.Wants(Launch(1).key, 0));
  policy.Seen().AddTime(Launch(1).key, 90'000);
  EXPECT_TRUE(policy.Wants(Launch(1).key, 0));
}

TEST_F(CountingPolicy, DoesNotCountAgainForRareOutliers) {
  Policy policy(PlanOf(3), Replay::kNever, kRocmCosts, budget_);
  Count(policy, Launch(1), 100);
  for (int i = 1; i <= 2000; ++i) policy.Seen().AddTime(Launch(1).key, i % 200 ? 10'000 : 30'000);
  EXPECT_FALSE(policy.Wants(Launch(1).key, 0));
}

TEST_F(CountingPolicy, LeavesOutPassesThatTakeSeveralRunsOrCannotBeRead) {
  record::Plan plan = PlanOf(4);
  plan.passes[1].extra_runs = 1;
  Policy policy(plan, Replay::kNever, kRocmCosts, budget_);
  policy.Seen().Forgo(PassSet().set(2));
  EXPECT_THAT(Count(policy, Launch(1), 3), ElementsAre(0, 3, kOnlyTimed));
  EXPECT_EQ(policy.RunsOf(4), 5);
}

TEST_F(CountingPolicy, StopsAtTheBudgetButForPickedLaunches) {
  Budget budget(0, 0.002, 0);
  Policy policy(PlanOf(4), Replay::kNever, kRocmCosts, budget);
  EXPECT_THAT(Count(policy, Launch(1), 3), ElementsAre(0, 1, kOnlyTimed));
  EXPECT_THAT(policy.Next({}, 0), Is(Decision::kOverBudget));
  EXPECT_EQ(Count(policy, {.key = Launch(1).key, .is_picked = true}), 2);
}

TEST_F(CountingPolicy, TakesFourReadingsInTurnWhereTheyCostNothing) {
  Policy policy({std::vector<record::Pass>(2)}, Replay::kNever, kVulkanCosts, budget_);
  EXPECT_THAT(Count(policy, Launch(1), 9), ElementsAre(0, 1, 0, 1, 0, 1, 0, 1, kOnlyTimed));
  policy.Seen().Withdraw({Launch(1).key, {.passes = PassSet().set(1)}});
  policy.Observe(Launch(1));
  EXPECT_THAT(policy.Next({.running_pass = 0}, 0), Is(Decision::kLeave));
  EXPECT_THAT(policy.Next({.running_pass = 1}, 0), Is(Decision::kJoin));
}

TEST_F(CountingPolicy, EndsADeepPassForALaunchWithoutASummary) {
  Policy policy(PlanOf(23), Replay::kNever, kCudaCosts, budget_);
  policy.Observe(Launch(1));
  EXPECT_THAT(policy.Next({}, 0), Is(Decision::kOpen, 23));
  EXPECT_THAT(policy.Next({23, 9, 9}, 0), Is(Decision::kEnd));
  EXPECT_THAT(policy.Next({23, 10}, 0), Is(Decision::kOpen, 2));
  EXPECT_THAT(policy.Next({2, 0}, 0), Is(Decision::kStart, 0));
  EXPECT_THAT(policy.Next({2, 0, 0}, 0), Is(Decision::kJoin));
  EXPECT_THAT(policy.Next({2, 0, 0, true}, 0), Is(Decision::kEnd));
}

TEST_F(CountingPolicy, ReplaysNewWorkOnlyAndNothingWhenToldNotTo) {
  Policy policy(PlanOf(23), Replay::kAuto, kCudaCosts, budget_);
  policy.Observe(Launch(1));
  EXPECT_EQ(policy.ReplayPasses(), 23);
  policy.Observe(Launch(1));
  EXPECT_EQ(policy.ReplayPasses(), 0);
  Policy rotating(PlanOf(23), Replay::kNever, kCudaCosts, budget_);
  rotating.Observe({.is_picked = true});
  EXPECT_EQ(rotating.ReplayPasses(), 0);
}

// 1.5 s of the 2 s are spent, which leaves only summaries for ordinary kernels.
TEST_F(CountingPolicy, GivesEveryPassToPicksAndToTheProductsOfASmallProgram) {
  Policy policy(PlanOf(23), Replay::kAuto, kCudaCosts, budget_);
  budget_.SpendOnReplay(1'500'000'000, 92, 0);
  const auto replayed = [&](uint64_t kernel, bool is_picked, bool is_product) {
    policy.Observe({Launch(kernel).key, 0, is_picked, is_product});
    return policy.ReplayPasses();
  };
  EXPECT_EQ(replayed(1, false, false), 2);
  EXPECT_EQ(replayed(2, false, true), 23);
  for (uint64_t kernel = 3; kernel <= 16; ++kernel) replayed(kernel, false, false);
  EXPECT_EQ(replayed(17, false, true), 2);
  budget_.SpendOnRefusal(500'000'000);
  EXPECT_EQ(replayed(18, false, false), 0);
  EXPECT_EQ(replayed(1, true, false), 23);
}

}  // namespace
}  // namespace ridge::collector
