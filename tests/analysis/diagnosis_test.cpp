// The roofline and the tree of findings, on hand-worked cases.
#include <gmock/gmock.h>

#include "support/analysis_helpers.hpp"

namespace ridge {
namespace {
using test::WorkloadBuilder;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

constexpr std::string_view kRoofs = R"toml(
  facts = {hbm_bw = "", roof_hbm = ""}
  block = [{id = 4, title = "Roofline"}]
  table = [{id = "4.1", title = "T", rows = ["dram"]}]
  roof = [{name = "hbm", amount = "bytes", rate = "dram"},
          {name = "vector_fp16", data_type = "FP16", amount = "valu", rate = "vector"},
          {name = "matrix_fp16", data_type = "FP16", amount = "mfma", rate = "matrix"},
          {name = "vector_i32", data_type = "I32", amount = "ints", rate = "integer"}]
  [metric]
  bytes.formula = "BYTES"
  valu.formula = "VALU"
  mfma.formula = "MFMA"
  ints.formula = "INTS"
  dram = {formula = "bytes / duration_ns", peak = "either(roof_hbm, hbm_bw)"}
  vector = {formula = "valu / duration_ns", peak = "10"}
  matrix = {formula = "mfma / duration_ns", peak = "100"}
  integer = {formula = "ints / duration_ns", peak = "10"})toml";

Roofline RooflineOf(WorkloadBuilder workload, const RooflineOptions& options = {}) {
  return *test::Analyze(test::CatalogFrom(kRoofs), workload.Fact("hbm_bw", 8), {},
                        {.roofline = options})
              .roofline;
}

WorkloadBuilder TwoGemms() {
  WorkloadBuilder workload;
  workload.Launch("gemm", 10, {{"BYTES", 20}, {"VALU", 10}, {"MFMA", 790}, {"INTS", 30}});
  workload.Launch("gemm", 30, {{"BYTES", 60}, {"VALU", 10}, {"MFMA", 2390}, {"INTS", 30}});
  return workload;
}

TEST(Roofline, APointForEachTypeHoldsTotals) {
  const Roofline roofline = RooflineOf(TwoGemms());
  ASSERT_EQ(roofline.points.size(), 2);
  const RooflinePoint& half = roofline.points[0];
  EXPECT_EQ(half.data_type, "FP16");
  EXPECT_EQ(half.operations, 3200);
  EXPECT_EQ(half.matrix_operations, 3180);
  EXPECT_THAT(half.bytes, ElementsAre(80));
  EXPECT_EQ(half.duration_ns, 40);
  EXPECT_EQ(half.bound_by, "matrix_fp16");
  EXPECT_EQ(half.percent_of_roof, 80);
  EXPECT_TRUE(half.is_drawn);
  EXPECT_FALSE(roofline.points[1].is_drawn);  // Address arithmetic.
}

TEST(Roofline, AMeasuredCeilingReplacesTheDataSheets) {
  EXPECT_EQ(RooflineOf(TwoGemms()).Find("hbm")->Source(), "data_sheet");
  const Roofline measured = RooflineOf(TwoGemms().Fact("roof_hbm", 2.25));
  EXPECT_EQ(measured.Find("hbm")->value, 2.25);
  EXPECT_EQ(measured.Find("hbm")->Source(), "measured");
  EXPECT_EQ(measured.points.at(0).bound_by, "hbm");
}

TEST(Roofline, PerDispatchAndOneType) {
  const Roofline roofline = RooflineOf(TwoGemms(), {.data_types = {"I32"}, .per_dispatch = true});
  EXPECT_THAT(roofline.points,
              ElementsAre(Field(&RooflinePoint::dispatch, 1), Field(&RooflinePoint::dispatch, 0)));
  EXPECT_EQ(roofline.points.at(0).operations, 30);
  EXPECT_TRUE(roofline.points.at(0).is_drawn);
}

TEST(Roofline, AKernelHasAPointOrAReason) {
  WorkloadBuilder workload;
  workload.Launch("copy", 40, {{"BYTES", 20}, {"VALU", 0}, {"MFMA", 0}, {"INTS", 0}});
  workload.Launch("uncounted", 30, {{"BYTES", 20}, {"VALU", 5}});
  workload.Launch("no traffic", 20, {{"VALU", 1}, {"MFMA", 0}, {"INTS", 0}});
  workload.Launch("untimed", kUnknown, {{"BYTES", 20}, {"VALU", 1}, {"MFMA", 0}, {"INTS", 0}});
  const Roofline roofline = RooflineOf(workload);
  EXPECT_THAT(roofline.points, ElementsAre(Field(&RooflinePoint::operations, 0),
                                           Field(&RooflinePoint::operations, testing::IsNan())));
  const auto because = [](const char* words) {
    return Field(&UnplacedKernel::reason, testing::HasSubstr(words));
  };
  EXPECT_THAT(roofline.unplaced,
              ElementsAre(because("operations"), because("traffic"), because("duration")));
}

TEST(Roofline, ThousandsOfKernelsKeepTheirOwnTotals) {
  constexpr int kKernels = 5000;
  WorkloadBuilder workload;
  for (int i = 0; i < kKernels; ++i) {
    workload.Launch(std::to_string(i), kKernels - i, {{"BYTES", i}, {"VALU", 5}});
  }
  workload.Launch("counted", 0.5, {{"BYTES", 1}, {"VALU", 1}, {"MFMA", 0}, {"INTS", 0}});
  const Roofline roofline = RooflineOf(workload);
  ASSERT_EQ(roofline.points.size(), kKernels + 1);
  ASSERT_EQ(roofline.unplaced.size(), kKernels);
  for (int i = 0; i < kKernels; ++i) {
    ASSERT_EQ(roofline.points[i].kernel, i);
    ASSERT_THAT(roofline.points[i].bytes, ElementsAre(i));
    ASSERT_EQ(roofline.unplaced[i].kernel, i);
  }
}

constexpr std::string_view kRules = R"toml(
  block = [{id = 91, title = "Findings"}]
  metric.waste = {formula = "WASTE", unit = "percent", label = "Waste"}
  [[rule]]
  name = "limit"
  when = ["LOAD > 50"]
  problem = "DRAM"
  [[rule]]
  name = "wasteful"
  under = ["limit"]
  when = ["20 < waste"]
  remaining = "1 - waste / 100"
  evidence = ["waste"]
  [[rule]]
  name = "roof"
  under = ["limit"]
  last_resort = true
  remaining = "LOAD / 100")toml";

std::vector<Finding> FindingsOf(const WorkloadBuilder& workload) {
  return *test::Analyze(test::CatalogFrom(kRules), workload).findings;
}

TEST(Findings, AreRankedByTheGainForTheWholeProgram) {
  WorkloadBuilder workload;
  workload.Launch("long", 800, {{"LOAD", 90}, {"WASTE", 25}})
      .Launch("short", 200, {{"LOAD", 90}, {"WASTE", 90}});
  const std::vector<Finding> findings = FindingsOf(workload);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_DOUBLE_EQ(findings[0].program_percent, 20);
  EXPECT_DOUBLE_EQ(findings[1].program_percent, 18);
  EXPECT_EQ(findings[1].limiter, "DRAM");
  EXPECT_THAT(findings[1].evidence, ElementsAre(Field(&Evidence::value, 90)));
  EXPECT_NEAR(findings[1].speedup_low, 7.07, 0.01);  // A factor of two around 10.
  EXPECT_NEAR(findings[1].speedup_high, 14.14, 0.01);
}

TEST(Findings, ACauseNeedsItsLimiter) {
  EXPECT_THAT(FindingsOf(WorkloadBuilder().Launch("k", 9, {{"LOAD", 10}, {"WASTE", 90}})),
              IsEmpty());
}

TEST(Findings, MissingCountersGiveNoVerdict) {
  EXPECT_THAT(FindingsOf(WorkloadBuilder().Launch("k", 9, {{"WASTE", 90}})), IsEmpty());
}

TEST(Findings, AKernelWithNoCauseIsToldThatItIsAtItsRoof) {
  const auto findings = FindingsOf(WorkloadBuilder().Launch("k", 9, {{"LOAD", 80}, {"WASTE", 0}}));
  ASSERT_THAT(findings, ElementsAre(Field(&Finding::rule, "roof")));
  EXPECT_EQ(findings[0].speedup_low, 1);
  EXPECT_DOUBLE_EQ(findings[0].speedup_high, 1.25);
}

TEST(Findings, ScatteredAccessesShowInASmallLaunch) {
  const auto rules = [](double useful_share) {
    WorkloadBuilder workload("gfx942");
    workload.Launch("copy", 6000, {{"USEFUL", useful_share}});
    const Catalog catalog = test::CatalogFrom(R"toml(
        [term]
        useful_share.cdna = "USEFUL"
        useful_bytes.cdna = "1"
        dram_load.amd = "17"
        l1_load.cdna = "3"
        l2_load.cdna = "8"
        lds_load.cdna = "0"
        issue_load.cdna = "1"
        pipe_load.cdna = "1"
        matrix_load.cdna = "0"
        spill_share.cdna = "0"
        fabric_read_bytes.cdna3 = "4"
        fabric_write_bytes.cdna = "0")toml",
                                              test::BuiltInCatalog());
    return *test::Analyze(catalog, workload).findings;
  };
  const std::vector<Finding> scattered = rules(0.25);
  ASSERT_THAT(scattered, ElementsAre(Field(&Finding::rule, "memory.uncoalesced")));
  // 2 us stay, and a quarter of the other 4.
  EXPECT_NEAR(scattered[0].speedup_low * scattered[0].speedup_high, 2 * 2, 0.01);
  EXPECT_THAT(rules(1), IsEmpty());
}

TEST(Rdna3, FabricReadsCountBySize) {
  WorkloadBuilder workload("gfx1151");
  workload.Launch("copy", 100,
                  {{"GL2C_EA_RDREQ_32B_sum", 1000},
                   {"GL2C_EA_RDREQ_64B_sum", 100},
                   {"GL2C_EA_RDREQ_96B_sum", 10},
                   {"GL2C_EA_RDREQ_128B_sum", 1}});
  const Analysis analysis = test::Analyze(test::BuiltInCatalog(), workload);
  EXPECT_DOUBLE_EQ(test::ValueOf(analysis, "l2.fabric.read_bandwidth")[Statistic::kAvg], 394.88);
}

}  // namespace
}  // namespace ridge
