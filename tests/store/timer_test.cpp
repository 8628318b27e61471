// Sharing the timer's samples among launches. The samples here are synthetic, from known rates.

#include <gmock/gmock.h>

#include "select/timer_columns.hpp"
#include "store/timer/sharing.hpp"

namespace ridge::timer {
namespace {

constexpr int64_t kStartNs = 1'000'000'000;
constexpr int64_t kUs = 1000;
constexpr size_t kBytes = 1;

// What truly ran.
struct Truth {
  int64_t begin_us, end_us;
  uint32_t kind;
  double bytes_per_ns;
  uint64_t queue = 0;
};

std::vector<Truth> Loop(int64_t period_us, const std::vector<Truth>& turn) {
  std::vector<Truth> all;
  for (int64_t i = 1; i <= 40; ++i) {
    for (Truth one : turn) {
      one.begin_us += i * period_us;
      one.end_us += i * period_us;
      all.push_back(one);
    }
  }
  return all;
}

WorkList ListOf(const std::vector<Truth>& all) {
  std::vector<Work> work;
  work.reserve(all.size());
  for (const Truth& one : all) {
    work.push_back({kStartNs + one.begin_us * kUs, kStartNs + one.end_us * kUs,
                    kFirstClass + one.kind, static_cast<uint32_t>(work.size()), one.queue});
  }
  return WorkList(work);
}

record::Burst Sample(const std::vector<Truth>& all, int64_t interval_us) {
  const size_t samples = all.back().end_us / interval_us + 20;
  record::Burst burst{.interval_ns = static_cast<uint64_t>(interval_us * kUs),
                      .begin_ns = kStartNs,
                      .counters = {std::string(kActivityCounter), "dram__bytes_read.sum",
                                   std::string(kContextSwitchCounter)}};
  burst.lengths_ns.assign(samples, burst.interval_ns);
  burst.values.resize(3 * samples);
  for (const Truth& one : all) {
    for (int64_t us = one.begin_us; us < one.end_us; ++us) {
      uint64_t& activity = burst.values[us / interval_us];
      activity = std::min<uint64_t>(activity + 10'000 / interval_us, 10'000);
      burst.values[samples + us / interval_us] += std::llround(one.bytes_per_ns * kUs);
    }
  }
  return burst;
}

Shares Share(const record::Burst& burst, const std::vector<Truth>& recorded) {
  const WorkList work = ListOf(recorded);
  return ShareOut(std::vector{FittedBurst{burst, FitClock(burst, work, 0)}}, work, {});
}

// Of a launch in the middle of the run.
const timer::Share& OfKind(const Shares& shares, uint32_t kind) {
  const auto later = std::span(shares.launches).subspan(shares.launches.size() / 2);
  return *std::ranges::find(later, kFirstClass + kind,
                            [](const timer::Share& share) { return share.work.kind; });
}

TEST(TimerSharing, NeighboursInOneSampleKeepTheirOwnRates) {
  const std::vector<Truth> all = Loop(53, {{0, 22, 0, 3000}, {23, 48, 1, 100}});
  const Shares shares = Share(Sample(all, 10), all);
  EXPECT_EQ(shares.launches.size(), 80);
  EXPECT_NEAR(OfKind(shares, 0).rates[kBytes], 3000, 60);
  EXPECT_NEAR(OfKind(shares, 1).rates[kBytes], 100, 60);
  EXPECT_FALSE(OfKind(shares, 0).is_shared);
}

TEST(TimerSharing, FindsTheShiftBetweenTheClocks) {
  const std::vector<Truth> all = Loop(997, {{0, 22, 0, 3000}, {100, 141, 1, 100}});
  for (const int64_t early_ns : {750, -3000, 200'000}) {
    record::Burst burst = Sample(all, 4);
    burst.begin_ns -= early_ns;
    EXPECT_NEAR(FitClock(burst, ListOf(all), 0).shift_ns, early_ns, 250);
  }
}

TEST(TimerSharing, KernelsMuchShorterThanASampleGetAWideSpread) {
  const std::vector<Truth> all = Loop(13, {{0, 5, 0, 3000}, {6, 12, 1, 100}});
  EXPECT_GT(OfKind(Share(Sample(all, 100), all), 0).spread, 0.3);
  EXPECT_LT(OfKind(Share(Sample(all, 1), all), 0).spread, 0.05);
}

TEST(TimerSharing, PartsOverlappingKernelsThatAlsoRunAlone) {
  const std::vector<Truth> all = Loop(401, {{0, 200, 0, 3000, 1}, {100, 300, 1, 100, 2}});
  const Shares shares = Share(Sample(all, 10), all);
  EXPECT_NEAR(OfKind(shares, 0).rates[kBytes], 3000, 30);
  EXPECT_NEAR(OfKind(shares, 1).rates[kBytes], 100, 30);
  EXPECT_FALSE(OfKind(shares, 1).is_shared);
}

TEST(TimerSharing, KernelsThatNeverRunApartAreShared) {
  const std::vector<Truth> all = Loop(401, {{0, 200, 0, 3000, 1}, {0, 200, 1, 100, 2}});
  const Shares shares = Share(Sample(all, 10), all);
  EXPECT_TRUE(OfKind(shares, 0).is_shared);
  EXPECT_TRUE(OfKind(shares, 1).is_shared);
}

TEST(TimerSharing, ADependentLaunchIsNotChargedWhileItWaits) {
  const std::vector<Truth> all = Loop(401, {{0, 200, 0, 3000}, {5, 240, 1, 0}});
  const Shares shares = Share(Sample(all, 10), all);
  EXPECT_EQ(OfKind(shares, 1).work.LengthNs(), 40 * kUs);
  EXPECT_NEAR(OfKind(shares, 0).rates[kBytes], 3000, 30);
  EXPECT_LT(OfKind(shares, 1).rates[kBytes], 30);
}

TEST(TimerSharing, WorkThatNobodyRecordedMakesLaunchesShared) {
  const std::vector<Truth> ours = Loop(400, {{0, 200, 0, 100}});
  std::vector<Truth> all = ours;
  all.push_back({0, ours.back().end_us, 1, 2000});
  EXPECT_TRUE(OfKind(Share(Sample(all, 10), ours), 0).is_shared);
}

TEST(TimerSharing, LaunchesThatAnotherContextInterruptedGetNothing) {
  const std::vector<Truth> all = Loop(400, {{0, 200, 0, 100}});
  record::Burst burst = Sample(all, 10);
  for (const size_t sample : {50, 130}) burst.values[2 * burst.lengths_ns.size() + sample] = 900;
  const Shares shares = Share(burst, all);
  EXPECT_EQ(shares.interrupted, 2);
  EXPECT_EQ(shares.launches.size(), 38);
}

TEST(TimerSharing, ALaunchThatTheSamplesBarelyReachGetsNothing) {
  const std::vector<Truth> all = {{100, 200, 0, 100}};
  const std::vector<Truth> longer = {{100, 200, 0, 100}, {390, 900, 1, 100}};
  EXPECT_EQ(Share(Sample(all, 10), longer).launches.size(), 1);
}

}  // namespace
}  // namespace ridge::timer
