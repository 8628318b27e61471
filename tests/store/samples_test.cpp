// The known answers of the samples, from their recordings on an H200. These also show that
// workloads in version 1 of the format still open.

#include <gmock/gmock.h>

#include "import/import.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

double Value(const std::string& sample, const std::string& metric,
             std::vector<std::string> options = {}) {
  options.insert(options.end(), {"-p", SourcePath("examples/workloads/" + sample), "-b", metric});
  return Avg(AnalyzeAsJson(options)["workloads"][0], metric);
}

TEST(Samples, FmaOperationsAreExact) { EXPECT_EQ(Value("fma", "ops.vector.fp32"), 8'589'934'592); }

TEST(Samples, TriadReadsItsTwoArrays) {
  EXPECT_NEAR(Value("triad", "l2.fabric.read_bytes") / 268'435'456, 1, 0.03);
}

TEST(Samples, OnlyTheUnpaddedTileHasBankConflicts) {
  EXPECT_NEAR(Value("transpose", "lds.read_conflict_cycles", {"-k", "tiled"}) / 16'252'928, 1,
              0.02);
  EXPECT_LT(Value("transpose", "lds.read_conflict_cycles", {"-k", "padded"}) / 16'252'928, 0.02);
}

TEST(Samples, EachGemmSizeHasItsOwnOperations) {
  const std::vector<double> operations = {34'359'738'368, 103'079'215'104, 137'438'953'472,
                                          17'179'869'184};
  for (const int dispatch : {0, 1, 2, 3, 236, 237, 238, 239}) {
    EXPECT_EQ(Value("gemm", "ops.matrix.fp16", {"-d", std::to_string(dispatch)}),
              operations[dispatch % 4]);
  }
}

TEST(Samples, TheTourShowsThreeDifferentLimits) {
  const std::string summary =
      RunRidge({"analyze", "-p", SourcePath("examples/workloads/tour")}).out;
  EXPECT_THAT(summary, testing::ContainsRegex("fma_loop[^\n]* FP32 [^\n]*compute"));
  EXPECT_THAT(summary, testing::ContainsRegex("triad[^\n]* DRAM +memory"));
  EXPECT_THAT(summary, testing::ContainsRegex("transpose_tiled[^\n]* shared +memory"));
}

TEST(Samples, ThePipelinesTraceHasAllItsWork) {
  const Json workload =
      AnalyzeAsJson({"-p", SourcePath("examples/workloads/pipeline")})["workloads"][0];
  EXPECT_EQ(workload["dispatch_count"], 60 * 55);
  const Json& uploads = workload["timeline"]["copies"][0];
  EXPECT_EQ(uploads["bytes"], 60 << 24);
  EXPECT_EQ(uploads["pageable_ns"], uploads["total_ns"]);
  EXPECT_EQ(workload["timeline"]["steps"]["count"], 60);
}

TEST(Samples, NameNoHostUserOrPath) {
  for (const std::string sample : {"fma", "gemm", "tour", "transpose", "triad"}) {
    const Workload workload = ImportWorkload(SourcePath("examples/workloads/" + sample),
                                             {.privacy = Privacy::kWithPrivate});
    EXPECT_EQ(workload.name, sample);
    EXPECT_EQ(*workload.devices.at(0).Find("command"), sample);
    EXPECT_EQ(*workload.devices.at(0).Find("hostname"), "example");
  }
}

}  // namespace
}  // namespace ridge::test
