#include <gmock/gmock.h>

#include "analysis/compare/comparison.hpp"
#include "support/analysis_helpers.hpp"

namespace ridge {
namespace {
using test::WorkloadBuilder;
using testing::ElementsAre;
using testing::Field;

Analysis Timed(const std::vector<std::pair<std::string, double>>& launches) {
  WorkloadBuilder workload;
  for (const auto& [kernel, duration] : launches) workload.Launch(kernel, duration);
  return AnalyzeTiming(workload.Build(), {}, 2);
}

TEST(Timing, KernelsAreRankedByTotalTime) {
  const Analysis analysis = Timed({{"a", 10}, {"b", 30}, {"a", 20}, {"a", 120}, {"c", 20}});
  const KernelAnalysis& top = analysis.kernels.at(0);
  EXPECT_EQ(top.name, "a");
  EXPECT_EQ(top.timing.total_ns, 150);
  EXPECT_EQ(top.timing.mean_ns, 50);
  EXPECT_EQ(top.timing.median_ns, 20);
  EXPECT_EQ(top.percent, 75);
  EXPECT_THAT(analysis.top_dispatches, ElementsAre(3, 1));
  // 10-20, 20-50, 50-100 and 100-200 ns.
  const auto bin = [](size_t count) { return Field(&HistogramBin::count, count); };
  EXPECT_THAT(analysis.histogram, ElementsAre(bin(1), bin(3), bin(0), bin(1)));
  EXPECT_EQ(analysis.histogram.front().from_ns, 10);
}

TEST(Timing, UnknownDurationsAreNotZero) {
  const Analysis analysis = Timed({{"a", kUnknown}, {"b", kUnknown}, {"b", kUnknown}});
  EXPECT_EQ(analysis.kernels.at(0).name, "b");
  EXPECT_TRUE(std::isnan(analysis.kernels.at(0).timing.total_ns));
  EXPECT_TRUE(analysis.histogram.empty());
}

TEST(Timing, TheSlowestRankAndTheImbalance) {
  WorkloadBuilder workload;
  for (const int rank : {0, 1, 2}) workload.Launch("k", rank == 1 ? 200 : 50).Latest().rank = rank;
  const RankBalance balance = AnalyzeTiming(workload.Build(), {}, 1).rank_balance;
  EXPECT_EQ(balance.ranks.at(0).rank, 1);
  EXPECT_DOUBLE_EQ(balance.ImbalancePercent(), 100);
}

TEST(Analysis, DifferentKindsOfGpuAreNeverBlended) {
  WorkloadBuilder workload;
  workload.Get().devices.push_back({.id = 1, .arch = "gfx1035", .model = "iGPU"});
  workload.Launch("k", 1).Launch("k", 1).Launch("k", 100).Latest().gpu_id = 1;
  const Analysis analysis = AnalyzeTiming(workload.Build(), {}, 1);
  EXPECT_EQ(analysis.timing.total_ns, 2);
  EXPECT_THAT(analysis.notes, ElementsAre(Field(&Note::code, "mixed_gpus")));
}

constexpr std::string_view kLimits = R"toml(
  metric.issue = {formula = "ISSUE", unit = "percent"}
  metric.fp32 = {formula = "FP32", unit = "percent"}
  metric.dram = {formula = "DRAM", unit = "percent"}
  metric.lds = {formula = "LDS", unit = "percent"}
  block = [{id = 2, title = "B"}]
  table = [{id = "2.1", title = "T", rows = ["fp32", "dram", "lds"]}]
  limit = [{side = "compute", name = "issue", metric = "issue", broad = true},
           {side = "compute", name = "FP32", metric = "fp32", essential = true},
           {side = "memory", name = "DRAM", metric = "dram", essential = true},
           {side = "memory", name = "LDS", metric = "lds"}])toml";

Analysis WithLoads(const WorkloadBuilder::Counters& counters) {
  return test::Analyze(test::CatalogFrom(kLimits), WorkloadBuilder().Launch("k", 10, counters));
}

TEST(Bottleneck, IsTheBusierSideOrLatency) {
  const Bottleneck memory = WithLoads({{"FP32", 20}, {"DRAM", 85}, {"LDS", 40}}).bottleneck;
  EXPECT_EQ(memory.limit, Limit::kMemory);
  EXPECT_EQ(memory.memory.unit, "DRAM");
  EXPECT_TRUE(memory.is_saturated);
  EXPECT_EQ(WithLoads({{"FP32", 45}, {"DRAM", 5}}).bottleneck.limit, Limit::kCompute);
  EXPECT_EQ(WithLoads({{"FP32", 12}, {"DRAM", 20}}).bottleneck.limit, Limit::kLatency);
}

TEST(Bottleneck, ABroadUnitYieldsItsNameToANarrowOne) {
  const Load close = WithLoads({{"ISSUE", 99}, {"FP32", 95}}).bottleneck.compute;
  EXPECT_EQ(close.unit, "FP32");
  EXPECT_EQ(close.percent, 99);
  EXPECT_EQ(WithLoads({{"ISSUE", 99}, {"FP32", 40}}).bottleneck.compute.unit, "issue");
}

TEST(Bottleneck, IsUndecidedWhileAnEssentialUnitIsUnmeasured) {
  const Bottleneck partial = WithLoads({{"FP32", 45}, {"LDS", 3}}).bottleneck;
  EXPECT_EQ(partial.limit, Limit::kUndecided);
  EXPECT_EQ(partial.memory.missing, Missing::kNotCollected);
  EXPECT_EQ(WithLoads({{"FP32", 95}}).bottleneck.limit, Limit::kCompute);
}

TEST(Bottleneck, AValueAbovePeakKeepsItsNumberAndGetsANote) {
  const Analysis analysis = WithLoads({{"FP32", 1}, {"DRAM", 151}});
  EXPECT_EQ(analysis.bottleneck.memory.percent, 151);
  EXPECT_THAT(analysis.notes, ElementsAre(Field(&Note::code, "above_peak")));
}

std::vector<std::string> Pairs(const Analysis& baseline, const Analysis& current) {
  std::vector<std::string> pairs;
  for (const KernelPair& pair : Compare(baseline, current).pairs) {
    pairs.push_back(Format("{} = {} by {}", baseline.kernels[pair.baseline].name,
                           current.kernels[pair.current].name, Name(pair.rule)));
  }
  return pairs;
}

TEST(Pairing, NeverGoesByRank) {
  EXPECT_THAT(Pairs(Timed({{"a", 9}, {"b", 5}}), Timed({{"b", 9}, {"a", 5}})),
              ElementsAre("a = a by name", "b = b by name"));
}

TEST(Pairing, TemplateArgumentsMayDiffer) {
  const Analysis baseline = Timed({{"old", 50}, {"void gemm<64>(float*)", 9}, {"gone", 1}});
  const Analysis current = Timed({{"void gemm<128>(half*)", 90}, {"tiny", 1}, {"new", 20}});
  EXPECT_THAT(Pairs(baseline, current),
              ElementsAre("void gemm<64>(float*) = void gemm<128>(half*) by short_name"));
  EXPECT_THAT(Compare(baseline, current).only_in_baseline, ElementsAre(0, 2));
}

TEST(Pairing, DominanceTakesOverHalfOfEachSide) {
  const Analysis baseline = Timed({{"old", 51}, {"kept", 49}});
  EXPECT_THAT(Pairs(baseline, Timed({{"new", 50}, {"kept", 49}})),
              ElementsAre("old = new by dominant", "kept = kept by name"));
  EXPECT_THAT(Pairs(baseline, Timed({{"new", 49}, {"kept", 49}})),
              ElementsAre("kept = kept by name"));
}

TEST(Pairing, AnAmbiguousShortNameIsNotUsed) {
  EXPECT_THAT(Pairs(Timed({{"k<1>", 9}, {"k<2>", 5}}), Timed({{"k<3>", 9}, {"k<4>", 5}})),
              ElementsAre("k<1> = k<3> by dominant"));
  EXPECT_THAT(Pairs(Timed({{"x", 9}}), Timed({{"y", 5}})), ElementsAre("x = y by selection"));
}

TEST(Changes, LargestFirstAndMissingLast) {
  const Analysis before = WithLoads({{"FP32", 10}, {"DRAM", 40}, {"LDS", 5}});
  const Analysis after = WithLoads({{"DRAM", 44}, {"LDS", 1}});
  const std::vector<Change> changes = ChangesBetween(before.layout, before, after.layout, after);
  ASSERT_EQ(changes.size(), 3);
  EXPECT_EQ(changes[0].entry->name, "lds");
  EXPECT_EQ(changes[0].Absolute(), -4);
  EXPECT_EQ(changes[0].RelativePercent(), -80);
  EXPECT_EQ(changes[1].RelativePercent(), 10);
  EXPECT_EQ(changes[2].current->missing, Missing::kNotCollected);
  EXPECT_EQ(DistinctChanges(changes).size(), 2);
}

}  // namespace
}  // namespace ridge
