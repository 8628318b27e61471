// Reports on real recordings from other projects, against the answers known for them.
#include <gmock/gmock.h>

#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr std::array kWideWorkloads{"copy-mi210",
                                    "flash-mla-mi308x",
                                    "fortran-openmp-mi300a",
                                    "gemm-no-swizzle-mi325x",
                                    "gemm-swizzle-mi325x",
                                    "mat-mult-mi250x",
                                    "rocblas-gemm-mi210",
                                    "two-gemms-mi210",
                                    "vcopy-mi100",
                                    "vcopy-mi200",
                                    "vcopy-mi200-only-sq",
                                    "vcopy-mi200-only-tcc",
                                    "vcopy-mi300a",
                                    "vcopy-mi300a-no-times",
                                    "vcopy-mi300x",
                                    "vcopy-mi300x-no-times",
                                    "vcopy-mi350"};

std::string PathOf(const std::string& name) { return SharedPath("workloads/" + name); }

Json Report(const std::string& name, std::vector<std::string> options = {}) {
  options.insert(options.end(), {"-p", PathOf(name)});
  return AnalyzeAsJson(options)["workloads"][0];
}

bool HasNote(const Json& workload, const std::string& code) {
  return std::ranges::any_of(workload["notes"],
                             [&](const Json& note) { return note["code"] == code; });
}

void ExpectOneScreen(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const std::string screen = outcome.out + outcome.err;
  EXPECT_LE(std::ranges::count(screen, '\n'), 45) << screen;
  for (const std::string_view line : Split(screen, '\n'))
    EXPECT_LE(DisplayWidth(line), 100) << line;
}

TEST(Recorded, EverySummaryFitsOneScreen) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const char* name : kWideWorkloads)
    ExpectOneScreen(RunRidge({"analyze", "-p", PathOf(name)}));
  ExpectOneScreen(
      RunRidge({"analyze", "-p", PathOf("flash-mla-mi308x"), PathOf("gemm-swizzle-mi325x")}));
}

TEST(Recorded, AveragesLieBetweenMinimumAndMaximum) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const char* name : {"flash-mla-mi308x", "gemm-swizzle-mi325x", "vcopy-mi350"}) {
    for (const char* unit : {"per_kernel", "per_wave", "per_cycle", "per_second"}) {
      const Json workload = Report(name, {"-n", unit, "--max-stat-num", "1"});
      size_t checked = 0;
      for (const Json& metric : workload["metrics"]) {
        const Json& values = metric["values"];
        if (!values.contains("min")) continue;
        EXPECT_TRUE(values["min"] <= values["avg"] && values["avg"] <= values["max"]) << metric;
        ++checked;
      }
      EXPECT_GT(checked, 400) << name;
    }
  }
}

TEST(Recorded, TheLimitIsNamed) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto bottleneck = [](const std::string& name, const std::string& kernel) {
    return Report(name, {"-b", "0", "-k", kernel})["kernels"][0]["bottleneck"];
  };
  EXPECT_EQ(bottleneck("copy-mi210", "copy")["limit"], "memory");
  EXPECT_EQ(bottleneck("copy-mi210", "copy")["memory"]["unit"], "DRAM");
  EXPECT_EQ(bottleneck("rocblas-gemm-mi210", "_SB_")["limit"], "compute");
  EXPECT_EQ(bottleneck("rocblas-gemm-mi210", "_SB_")["compute"]["unit"], "matrix");
  EXPECT_EQ(bottleneck("rocblas-gemm-mi210", "_HB_")["compute"]["unit"], "vector");
  EXPECT_EQ(bottleneck("vcopy-mi200-only-sq", "vecCopy")["limit"], "unknown");
}

TEST(Recorded, KnownWorkComesOutExactly) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_EQ(Avg(Report("rocblas-gemm-mi210", {"-k", "_SB_"}), "ops.matrix.fp32"),
            2 * std::pow(16384, 3));
  EXPECT_DOUBLE_EQ(Avg(Report("copy-mi210"), "l2.fabric.read_bandwidth"), 80001600.0 / 149760);
}

TEST(Recorded, AWrongDieCountIsCorrectedAndFoldedChannelsAreLabelled) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json gemm = Report("gemm-swizzle-mi325x", {"-k", "micro_tk"});
  EXPECT_EQ(gemm["device"]["model"], "MI325X");
  EXPECT_EQ(gemm["system_info"]["num_xcd"], 8);
  EXPECT_EQ(gemm["system_info"]["hbm_bw"], 6144);
  // With the recorded count it is at 151% of peak.
  EXPECT_NEAR(Metric(gemm, "2.1.22")["values"]["percent_of_peak"], 151.0 / 8, 0.5);
  EXPECT_THAT(Metric(gemm, "18.2.15")["label"].get<std::string>(), HasSubstr("summed over 8 XCDs"));
  EXPECT_THROW(Metric(gemm, "18.2.16"), Error);
  EXPECT_TRUE(HasNote(gemm, "corrected_specs") && HasNote(gemm, "folded_channels"));

  const Json attention = Report("flash-mla-mi308x", {"-b", "1"});
  EXPECT_EQ(attention["system_info"]["num_xcd"], 4);
  EXPECT_EQ(attention["device"]["compute_units"], 80);
  EXPECT_EQ(attention["system_info"]["max_sclk"], 1420);
}

TEST(Recorded, WithoutTimesRatesAreUnknownAndCountsStand) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json workload = Report("vcopy-mi300x-no-times");
  EXPECT_EQ(Metric(workload, "l2.fabric.read_bandwidth")["missing"], "no_duration");
  EXPECT_TRUE(workload["kernels"][0]["total_ns"].is_null());
  EXPECT_NEAR(Avg(workload, "l2.hit_rate"), 33.3, 0.5);
}

TEST(Recorded, AnUnchangedKernelIsCalledTheSame) {
  SKIP_WITHOUT_SHARED_DATA();
  const Outcome outcome = RunRidge(
      {"analyze", "-p", PathOf("gemm-no-swizzle-mi325x"), "-p", PathOf("gemm-swizzle-mi325x")});
  ExpectOneScreen(outcome);
  EXPECT_THAT(outcome.out, ContainsRegex("no_swizzle +swizzle"));
  EXPECT_THAT(outcome.out, ContainsRegex("micro_tk +184 us +186 us +\\+0.9% +same +name"));
}

TEST(Recorded, VendorsAreComparedOnTheMetricsTheyShare) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json report =
      AnalyzeAsJson({"-p", PathOf("copy-mi210"), "-p", PathOf("ncu-gemm"), "-k", "0"});
  const Json pair = report["comparisons"][0]["kernels"][0];
  EXPECT_EQ(pair["paired_by"], "selection");
  EXPECT_DOUBLE_EQ(pair["speedup"]["value"], 149760.0 / 10776576);
  EXPECT_THAT(pair["changes"].dump(), HasSubstr("ops.vector.fp32"));
}

}  // namespace
}  // namespace ridge::test
