// Real samples of the timer, from kernels whose work is known. See tests/fixtures/timer.

#include <gmock/gmock.h>

#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

Json Recorded(const std::string& name, const std::string& kernel) {
  return AnalyzeAsJson(
      {"-p", SourcePath("tests/fixtures/timer/" + name), "-k", kernel})["workloads"][0];
}

// In units of 256 MiB.
double Read(const std::string& name, const std::string& kernel) {
  return Avg(Recorded(name, kernel), "l2.fabric.read_bytes") / (1 << 28);
}

TEST(RecordedTimer, GivesTheBytesOfOneLaunch) { EXPECT_NEAR(Read("triad", "triad"), 1, 0.03); }

// The figures are those of counted launches, in examples/workloads/tour.
TEST(RecordedTimer, AgreesWithCounting) {
  for (const auto& [kernel, metric] : {std::pair("fma_loop", "issue.utilization"),
                                       {"triad", "dram.utilization"},
                                       {"transpose_tiled", "issue.utilization"}}) {
    const Json counted =
        AnalyzeAsJson({"-p", SourcePath("examples/workloads/tour"), "-k", kernel})["workloads"][0];
    const Json sampled = Recorded("tour", kernel);
    EXPECT_NEAR(Avg(sampled, metric), Avg(counted, metric), 3) << kernel;
    EXPECT_EQ(sampled["kernels"][0]["bottleneck"]["limit"],
              counted["kernels"][0]["bottleneck"]["limit"]);
  }
}

TEST(RecordedTimer, PartsKernelsThatMostlyRunTogether) {
  EXPECT_NEAR(Read("overlap", "streaming"), 1, 0.03);
  EXPECT_LT(Read("overlap", "by_argument"), 0.03);
}

TEST(RecordedTimer, GivesNoLimitToKernelsThatNoSampleShowsApart) {
  const Json report =
      AnalyzeAsJson({"-p", SourcePath("tests/fixtures/timer/branches"), "-d", "0", "3", "6"});
  EXPECT_EQ(report["workloads"][0]["kernels"][0]["bottleneck"]["limit"], "shared");
}

TEST(RecordedTimer, DoesNotChargeALaunchThatWaits) {
  EXPECT_NEAR(Read("dependent", "streaming"), 1, 0.05);  // L2 keeps a little.
  EXPECT_LT(Read("dependent", "waiting"), 0.01);
}

TEST(RecordedTimer, DoesNotChargeAnotherProcesssBytes) {
  EXPECT_LT(Read("beside", "fma_loop"), 0.01);
  EXPECT_EQ(Recorded("beside", "fma_loop")["notes"][0]["code"], "shared_gpu");
}

}  // namespace
}  // namespace ridge::test
