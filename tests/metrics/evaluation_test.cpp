#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "metrics/suspect_counters.hpp"
#include "support/analysis_helpers.hpp"

namespace ridge {
namespace {
using enum Statistic;
using test::WorkloadBuilder;

// A catalog whose one metric, `m`, has the given keys.
Catalog CatalogOf(const std::string& keys) {
  return test::CatalogFrom(R"(
    facts.cu_per_gpu = "CUs"
    witness.SQ_WAVES = "SQ"
    term = {per_wave = "WAVES", per_second = "duration_ns / 1e9"}
    block = [{id = 2, title = "B"}]
    table = [{id = "2.1", title = "T", rows = ["m"], statistics = ["median", "peak"]}]
    [metric.m]
    )" + keys);
}

MetricValue Evaluate(const std::string& formula, const WorkloadBuilder& workload,
                     const std::string& more_keys = "", const Selection& selection = {},
                     const MetricOptions& options = {}) {
  const Catalog catalog = CatalogOf(Format("formula = '{}'\n{}", formula, more_keys));
  return test::ValueOf(test::Analyze(catalog, workload, selection, options), "m");
}

WorkloadBuilder TwoCopies() {
  WorkloadBuilder workload;
  workload.Launch("copy", 100, {{"HIT", 30}, {"MISS", 10}, {"WAVES", 2}});
  workload.Launch("copy", 300, {{"HIT", 0}, {"MISS", 60}, {"WAVES", 8}});
  return workload;
}

TEST(Average, IsARatioOfSums) {
  const MetricValue rate = Evaluate("100 * HIT / (HIT + MISS)", TwoCopies());
  EXPECT_EQ(rate[kAvg], 30);  // Not 37.5, the mean of 75 and 0.
  EXPECT_EQ(rate[kMin], 0);
  EXPECT_EQ(rate[kMedian], 37.5);
  EXPECT_EQ(rate[kMax], 75);
  EXPECT_FALSE(rate.estimate);
}

TEST(Average, FindsTheDenominatorHoweverTheFormulaIsWritten) {
  EXPECT_DOUBLE_EQ(Evaluate("100 - 100 * MISS / (HIT + MISS)", TwoCopies())[kAvg], 30);
  EXPECT_DOUBLE_EQ(Evaluate("HIT / duration_ns + MISS / duration_ns", TwoCopies())[kAvg], 0.25);
  EXPECT_DOUBLE_EQ(Evaluate("(HIT / duration_ns) / (MISS / duration_ns)", TwoCopies())[kAvg],
                   3. / 7);
  EXPECT_DOUBLE_EQ(Evaluate("MISS / (WAVES / 2) / 4", TwoCopies())[kAvg], 3.5);
  EXPECT_DOUBLE_EQ(Evaluate("max(MISS - HIT, 0) / WAVES", TwoCopies())[kAvg], 6);
}

TEST(Average, OfAReadyMadePercentageIsWeightedByTime) {
  EXPECT_EQ(Evaluate("MISS", TwoCopies(), "unit = 'percent'")[kAvg], 47.5);
}

TEST(Average, LeavesOutDispatchesWithNothingToDivideBy) {
  WorkloadBuilder workload = TwoCopies();
  workload.Launch("copy", 100, {{"HIT", 1000}, {"MISS", 0}});
  EXPECT_DOUBLE_EQ(Evaluate("HIT / MISS", workload)[kAvg], 3. / 7);
}

TEST(Average, CountsEachOfSeveralEqualLaunches) {
  WorkloadBuilder workload;
  workload.Launch("copy", 100, {{"HIT", 1}});
  for (const double duration_ns : {700., 100., 100., kUnknown, 100., 700., kUnknown}) {
    workload.Get().dispatches.push_back(workload.Latest());  // In no pass.
    workload.Latest().duration_ns = duration_ns;
  }
  const MetricValue time = Evaluate("duration_ns", workload);
  EXPECT_EQ(time[kAvg], 300);
  EXPECT_EQ(time[kMedian], 100);
  EXPECT_DOUBLE_EQ(time[kStddev], std::sqrt((4 * 200 * 200 + 2 * 400 * 400) / 5));
  EXPECT_EQ(time[kQ3], 550);  // Three quarters of the way from the fourth to the fifth of six.
  EXPECT_EQ(time.estimate.value().coverage, 0.75);
  EXPECT_EQ(Evaluate("HIT", workload).estimate.value().coverage, 0.125);
}

TEST(Normalization, DividesCountsOnly) {
  const auto normalized = [](Normalization unit, const std::string& keys) {
    return Evaluate("MISS", TwoCopies(), keys, {}, {.normalization = unit})[kAvg];
  };
  EXPECT_EQ(normalized(Normalization::kPerKernel, "normalize = true"), 35);
  EXPECT_EQ(normalized(Normalization::kPerWave, "normalize = true"), 7);
  EXPECT_DOUBLE_EQ(normalized(Normalization::kPerSecond, "normalize = true"), 70 / 400e-9);
  EXPECT_EQ(normalized(Normalization::kPerWave, ""), 35);
}

TEST(Peak, ComesFromDeviceFacts) {
  const MetricValue value =
      Evaluate("MISS", TwoCopies().Fact("cu_per_gpu", 70), "peak = '2 * cu_per_gpu'");
  EXPECT_EQ(value[kPeak], 140);
  EXPECT_EQ(value[kPercentOfPeak], 25);
  EXPECT_FALSE(Evaluate("MISS", TwoCopies(), "peak = 'cu_per_gpu'").Has(kPeak));
}

TEST(Missing, EachReasonIsToldApart) {
  WorkloadBuilder workload;
  workload.Launch("idle", kUnknown, {{"A", 5}, {"ZERO", 0}});
  EXPECT_EQ(Evaluate("A / ZERO", workload).missing, Missing::kNoActivity);
  EXPECT_EQ(Evaluate("min(A / ZERO, 1)", workload).missing, Missing::kNoActivity);
  EXPECT_EQ(Evaluate("A / duration_ns", workload).missing, Missing::kNoDuration);
  EXPECT_EQ(Evaluate("A + B", workload).missing, Missing::kNotCollected);
  EXPECT_EQ(Evaluate("A * cu_per_gpu", workload).missing, Missing::kNotCollected);
  EXPECT_EQ(Evaluate("B + none", workload).missing, Missing::kNotOnThisChip);
  EXPECT_FALSE(Evaluate("A / ZERO", workload).Has(kAvg));
  EXPECT_EQ(Evaluate("either(B, none, 2 * A)", workload)[kAvg], 10);
  EXPECT_EQ(Evaluate("either(A / duration_ns, A)", workload)[kAvg], 5);
}

TEST(Missing, ASilentBlockIsSuspectButAnIdleUnitIsNot) {
  WorkloadBuilder workload;
  workload.Launch("sound", 10, {{"SQ_WAVES", 4}, {"SQ_INSTS_LDS", 0}, {"TCC_HIT", 1}});
  workload.Launch("silent", 10, {{"SQ_WAVES", 0}, {"SQ_INSTS_LDS", 0}, {"TCC_HIT", 2}});
  SetAsideSuspectCounters(CatalogOf(""), workload.Get());
  EXPECT_EQ(Evaluate("SQ_INSTS_LDS", workload, "", {.kernels = {"sound"}})[kAvg], 0);
  EXPECT_EQ(Evaluate("SQ_INSTS_LDS", workload, "", {.kernels = {"silent"}}).missing,
            Missing::kSuspect);
  EXPECT_EQ(Evaluate("TCC_HIT", workload, "", {.kernels = {"silent"}})[kAvg], 2);
  EXPECT_THAT(workload.Get().notes.at(0).message, testing::HasSubstr("Likely causes"));
}

TEST(Missing, NothingButZerosIsSuspect) {
  WorkloadBuilder workload;
  workload.Launch("k", 10, {{"HIT", 0}, {"MISS", 0}});
  SetAsideSuspectCounters(CatalogOf(""), workload.Get());
  EXPECT_EQ(Evaluate("HIT", workload).missing, Missing::kSuspect);
}

TEST(Passes, TheFirstWinsUnlessTermsMustBeReadTogether) {
  WorkloadBuilder workload;
  workload.Launch("k", 10, {{"REQUESTS", 10}}).Counted(1, {{"REQUESTS", 20}, {"LEVEL", 1000}});
  EXPECT_EQ(Evaluate("LEVEL / REQUESTS", workload)[kAvg], 100);
  EXPECT_EQ(Evaluate("LEVEL / REQUESTS", workload, "same_pass = true")[kAvg], 50);
}

TEST(Channels, ASumNeedsEveryChannel) {
  WorkloadBuilder workload;
  workload.Launch("k", 10, {{"TCC_X[0]", 1}, {"TCC_X[1]", 2}, {"TCC_X[2]", 4}});
  EXPECT_EQ(Evaluate("channel_sum(2 * TCC_X[channel])", workload)[kAvg], 14);
  EXPECT_EQ(Evaluate("channel_sum(TCC_X[channel])", workload.Fact("total_l2_chan", 4)).missing,
            Missing::kNotCollected);
}

// One kernel whose launches do two amounts of work. Each launch counts one pass, or none.
WorkloadBuilder Rotated() {
  WorkloadBuilder workload("sm_90");
  workload.Launch("gemm", 10).InClass(0).Counted(0, {{"FLOPS", 100}});
  workload.Launch("gemm", 40).InClass(1).Counted(0, {{"FLOPS", 800}});
  workload.Launch("gemm", 10).InClass(0).Counted(1, {{"BYTES", 45}});
  workload.Launch("gemm", 40).InClass(1).Counted(1, {{"BYTES", 100}});
  workload.Launch("gemm", 10).InClass(0).Counted(1, {{"BYTES", 55}});
  workload.Launch("gemm", 10).InClass(0);
  return workload;
}

TEST(Estimate, WeighsEachClassByItsLaunches) {
  const MetricValue rate = Evaluate("FLOPS / duration_ns", Rotated());
  EXPECT_DOUBLE_EQ(rate[kAvg], (4 * 100 + 2 * 800) / 120.0);
  ASSERT_TRUE(rate.estimate);
  EXPECT_EQ(rate.estimate->samples, 2);
  EXPECT_EQ(rate.estimate->spread, 0);
  EXPECT_EQ(rate.estimate->coverage, 1);
  EXPECT_EQ(rate[kMax], 20);
}

TEST(Estimate, AcrossPassesHasNoStatisticsOverDispatches) {
  const MetricValue intensity = Evaluate("FLOPS / BYTES", Rotated());
  EXPECT_DOUBLE_EQ(intensity[kAvg], 2000 / 400.0);
  EXPECT_FALSE(intensity.Has(kMin) || intensity.Has(kMedian));
}

TEST(Estimate, IsMadeBeforeFiltersApply) {
  const MetricValue uncounted = Evaluate("BYTES", Rotated(), "", {.dispatches = {"5"}});
  EXPECT_EQ(uncounted[kAvg], 50);
  ASSERT_TRUE(uncounted.estimate);
  EXPECT_DOUBLE_EQ(uncounted.estimate->spread, std::sqrt(50.0) / 50);  // Of 45 and 55.

  const MetricValue counted = Evaluate("BYTES", Rotated(), "", {.dispatches = {"4"}});
  EXPECT_EQ(counted[kAvg], 55);
  EXPECT_FALSE(counted.estimate);
}

TEST(Estimate, AnUncountedClassLendsNoTimeToARate) {
  WorkloadBuilder workload = Rotated();
  workload.Launch("gemm", 5000).InClass(2).Launch("gemm", 5000).InClass(2);
  const MetricValue rate = Evaluate("FLOPS / duration_ns", workload);
  EXPECT_DOUBLE_EQ(rate[kAvg], 2000 / 120.0);
  EXPECT_EQ(rate.estimate->coverage, 0.75);
  EXPECT_EQ(Evaluate("FLOPS", workload, "", {.dispatches = {"6"}}).missing, Missing::kNotCollected);
}

TEST(EvaluationProperty, AveragesMatchPlainSumsAndFiltersChangeNothing) {
  EXPECT_TRUE(rc::check([] {
    const auto count = rc::gen::inRange(1, 1000);
    WorkloadBuilder workload;
    std::vector<std::pair<double, double>> launches(*rc::gen::inRange(1, 20));
    double hits = 0;
    double lookups = 0;
    for (auto& [hit, miss] : launches) {
      std::tie(hit, miss) = std::pair(*count, *count);
      hits += hit;
      lookups += hit + miss;
      workload.Launch(*rc::gen::element<std::string>("a", "b"), *count,
                      {{"HIT", hit}, {"MISS", miss}});
    }
    const MetricValue all = Evaluate("HIT / (HIT + MISS)", workload);
    RC_ASSERT(std::abs(all[kAvg] - hits / lookups) < 1e-12);
    RC_ASSERT(all[kMin] <= all[kAvg] && all[kAvg] <= all[kMax]);

    const size_t id = *rc::gen::inRange<size_t>(0, launches.size());
    const MetricValue one =
        Evaluate("HIT / (HIT + MISS)", workload, "", {.dispatches = {std::to_string(id)}});
    RC_ASSERT(one[kAvg] == launches[id].first / (launches[id].first + launches[id].second));
  }));
}

}  // namespace
}  // namespace ridge
