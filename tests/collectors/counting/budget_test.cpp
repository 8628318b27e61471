#include "counting/budget.hpp"

#include <gmock/gmock.h>

namespace ridge::collector {
namespace {

// How many new kernels get all 23 runs, and how many the summary's 2.
std::pair<int, int> Replays(double budget_s, int64_t full_ms, int64_t summary_ms,
                            bool is_favoured = false) {
  Budget budget(budget_s, 0, 0);
  std::pair<int, int> count;
  for (Budget::Depth depth;
       (depth = budget.ReplayDepth(2, 23, is_favoured)) != Budget::Depth::kNone;) {
    const bool is_full = depth == Budget::Depth::kAll;
    budget.SpendOnReplay((is_full ? full_ms : summary_ms) * 1'000'000, is_full ? 23 : 2, 0);
    ++(is_full ? count.first : count.second);
  }
  return count;
}

using testing::Pair;

// 3 x 391 ms is the most within 70%, and 16 x 50 ms fit into the 827 ms that are left.
TEST(ReplayBudget, KeepsAShareForSummaries) { EXPECT_THAT(Replays(2, 391, 50), Pair(3, 16)); }

// A second full replay would fit into 70%, but leave 620 ms: only 6 summaries.
TEST(ReplayBudget, KeepsMoreOnASlowHost) { EXPECT_THAT(Replays(2, 690, 90), Pair(1, 14)); }

// The third starts at 1380 ms, and nothing after it.
TEST(ReplayBudget, GoesWhollyToFavouredKernels) {
  EXPECT_THAT(Replays(2, 690, 90, true), Pair(3, 0));
  EXPECT_THAT(Replays(0, 690, 90, true), Pair(0, 0));
}

TEST(ReplayBudget, OfZeroAllowsNone) { EXPECT_THAT(Replays(0, 391, 50), Pair(0, 0)); }

// Of the 3 s spent, 1 s is over the budget: a hundredth of 100 s.
TEST(RotationBudget, GrowsWithTheRun) {
  constexpr int64_t kSecond = 1'000'000'000;
  Budget budget(0, 2, 50 * kSecond);
  budget.SpendOnRotation(3 * kSecond);
  EXPECT_FALSE(budget.AllowsRotation(149 * kSecond));
  EXPECT_TRUE(budget.AllowsRotation(151 * kSecond));
  EXPECT_FALSE(Budget(0, 0, 0).AllowsRotation(1000 * kSecond));
}

}  // namespace
}  // namespace ridge::collector
