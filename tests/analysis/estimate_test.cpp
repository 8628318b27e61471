// Figures that stand for more launches than measured them. The workloads are synthetic.

#include <gmock/gmock.h>

#include "support/analysis_helpers.hpp"

namespace ridge {
namespace {
using test::WorkloadBuilder;

const Catalog& SmallCatalog() {
  static const Catalog kCatalog = test::CatalogFrom(R"(
    block = [{id = 4, title = "Roofline"}]
    table = [{id = "4.1", title = "T", rows = ["ops", "rate"], statistics = ["avg"]}]
    roof = [{name = "hbm", amount = "bytes", rate = "bandwidth"},
            {name = "vector_fp32", data_type = "FP32", amount = "ops", rate = "rate"},
            {name = "matrix_fp16", data_type = "FP16", amount = "halves", rate = "rate"}]
    metric.halves = {formula = "HALVES"}
    metric.ops = {formula = "OPS"}
    metric.rate = {formula = "OPS / duration_ns", peak = "50"}
    metric.bytes = {formula = "BYTES"}
    metric.bandwidth = {formula = "BYTES / duration_ns", peak = "1000"}
  )");
  return kCatalog;
}

Analysis Analyze(const WorkloadBuilder& workload) {
  return test::Analyze(SmallCatalog(), workload);
}

TEST(Estimates, WhatEveryLaunchMeasuredIsNone) {
  WorkloadBuilder workload;
  workload.Launch("gemm", 10, {{"OPS", 100}, {"BYTES", 1}});
  workload.Launch("gemm", 30, {{"OPS", 600}, {"BYTES", 2}});
  const Analysis analysis = Analyze(workload);
  const RooflinePoint& point = analysis.roofline->points.at(0);
  EXPECT_EQ(point.operations, 700);
  EXPECT_FALSE(point.estimate);
  EXPECT_FALSE(point.IsExtrapolated());
  EXPECT_FALSE(analysis.timing.estimate);
  EXPECT_FALSE(test::ValueOf(analysis, "rate").estimate);
}

TEST(Estimates, AnUncountedClassRunsAtTheRateOfTheNearestInLength) {
  WorkloadBuilder workload;
  workload.Launch("gemm", 10, {{"OPS", 100}, {"BYTES", 1}}).InClass(0);
  workload.Launch("gemm", 30, {{"OPS", 600}, {"BYTES", 2}}).InClass(1);
  workload.Launch("gemm", 60, {{"BYTES", 4}}).InClass(2);
  const RooflinePoint point = Analyze(workload).roofline->points.at(0);
  EXPECT_EQ(point.operations, 700 + 60 * 20);
  EXPECT_EQ(point.operations_low, 700);
  EXPECT_EQ(point.operations_high, 700 + 60 * 50);
  EXPECT_EQ(point.bytes.at(0), 7);
  ASSERT_TRUE(point.estimate);
  EXPECT_EQ(point.estimate->samples, 2);
  EXPECT_DOUBLE_EQ(point.estimate->coverage, 2.0 / 3);
  EXPECT_DOUBLE_EQ(point.estimate->time_coverage, 0.4);
}

TEST(Estimates, APointIsOneIfOnlyItsBytesAre) {
  WorkloadBuilder workload;
  workload.Launch("gemm", 10, {{"OPS", 100}, {"BYTES", 8}}).InClass(0);
  workload.Launch("gemm", 10, {{"OPS", 100}}).InClass(0);
  const RooflinePoint point = Analyze(workload).roofline->points.at(0);
  EXPECT_EQ(point.bytes.at(0), 16);
  ASSERT_TRUE(point.estimate);
  EXPECT_EQ(point.estimate->samples, 1);
  EXPECT_EQ(point.estimate->coverage, 1);
  EXPECT_FALSE(point.IsExtrapolated());
}

TEST(Estimates, ATypeThatAKernelMissedIsNamed) {
  WorkloadBuilder workload;
  workload.Launch("gemm", 30, {{"OPS", 1}, {"BYTES", 8}}).InClass(0);
  workload.Launch("other", 10, {{"OPS", 1}, {"HALVES", 0}, {"BYTES", 8}}).InClass(1);
  const Roofline roofline = *Analyze(workload).roofline;
  ASSERT_EQ(roofline.unplaced.size(), 1);
  EXPECT_EQ(roofline.unplaced[0].kernel, 0);
  EXPECT_EQ(roofline.unplaced[0].reason, "its FP16 operations were not counted");
}

// As when another tool's passes disagree on the launches.
TEST(Estimates, AGapWithoutClassesMakesOne) {
  WorkloadBuilder workload;
  workload.Launch("copy", 10, {{"OPS", 100}, {"BYTES", 8}});
  workload.Launch("copy", 30, {{"BYTES", 8}});
  workload.Launch("whole", 20, {{"OPS", 7}, {"BYTES", 8}});
  const Analysis analysis = Analyze(workload);
  const MetricValue& ops = test::ValueOf(analysis, "ops", &analysis.kernels[0]);
  ASSERT_TRUE(ops.estimate);
  EXPECT_EQ(ops.estimate->samples, 1);
  EXPECT_EQ(ops.estimate->coverage, 0.5);
  EXPECT_EQ(ops.estimate->time_coverage, 0.25);
  EXPECT_TRUE(std::isnan(ops.estimate->spread));
  EXPECT_FALSE(test::ValueOf(analysis, "ops", &analysis.kernels[1]).estimate);
  EXPECT_EQ(test::ValueOf(analysis, "ops").estimate.value().time_coverage, 0.5);

  const RooflinePoint& point = analysis.roofline->points.at(0);
  EXPECT_EQ(point.operations, 200);  // The two have one shape.
  EXPECT_EQ(point.operations_low, 100);
  EXPECT_EQ(point.operations_high, 100 + 30 * 50);
  EXPECT_FALSE(analysis.roofline->points.at(1).estimate);
}

TEST(Estimates, ABorrowedTimeMakesOneOfSumsAndRatesButNotOfCounts) {
  WorkloadBuilder workload;
  workload.Launch("gemm", 10, {{"OPS", 100}, {"BYTES", 8}}).InClass(0);
  workload.Launch("gemm", 10, {{"OPS", 100}, {"BYTES", 8}}).InClass(0);
  workload.Latest().duration_from_class = true;
  const Analysis analysis = Analyze(workload);
  ASSERT_TRUE(analysis.timing.estimate);
  EXPECT_EQ(analysis.timing.estimate->samples, 1);
  EXPECT_EQ(analysis.timing.estimate->coverage, 1);
  EXPECT_TRUE(test::ValueOf(analysis, "rate").estimate);
  EXPECT_FALSE(test::ValueOf(analysis, "ops").estimate);
  EXPECT_TRUE(analysis.roofline->points.at(0).estimate);
}

TEST(Estimates, AnUntimedLaunchIsNotLeftOutInSilence) {
  WorkloadBuilder workload;
  for (const double duration_ns : {10.0, 10.0, 10.0, kUnknown}) {
    workload.Launch("gemm", duration_ns, {{"OPS", 100}, {"BYTES", 8}});
    workload.Latest().rank = static_cast<int32_t>(workload.Latest().id / 2);
  }
  const Analysis analysis = Analyze(workload);
  EXPECT_EQ(analysis.timing.total_ns, 30);
  EXPECT_EQ(analysis.timing.estimate.value().coverage, 0.75);
  EXPECT_EQ(test::ValueOf(analysis, "rate").estimate.value().time_coverage, 0.75);
  const RankTime& second = analysis.rank_balance.ranks.at(1);
  EXPECT_EQ(second.count, 2);
  EXPECT_EQ(second.gaps.untimed, 1);

  // Its operations must not be divided by the others' time.
  const RooflinePoint& point = analysis.roofline->points.at(0);
  EXPECT_EQ(point.operations, 400);
  EXPECT_EQ(point.duration_ns, 40);
  EXPECT_EQ(point.estimate.value().coverage, 0.75);
}

}  // namespace
}  // namespace ridge
