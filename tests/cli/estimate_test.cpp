// Each format says which of its figures are estimates, and what they rest on.

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "import/import.hpp"
#include "store/native/native.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"
#include "tables/wording/estimate_text.hpp"

namespace ridge::test {
namespace {
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Recorded: three GEMMs of 47, 121 and 268 us, of which the last lacks the count of operations.
class LaunchedOnce : public testing::Test {
 protected:
  static constexpr double kCounted = 34'359'738'368.0 + 103'079'215'104.0;
  static constexpr double kTruth = 377'957'122'048.0;
  static constexpr double kTimeShare = (47'247.0 + 121'421) / (47'247 + 121'421 + 267'984);

  void SetUp() override {
    if (!std::filesystem::exists(path_)) GTEST_SKIP() << "no reference data at " << path_;
  }

  std::string Analyze(std::vector<std::string> options) {
    options.insert(options.begin(), {"analyze", "-p", path_});
    const Outcome outcome = RunRidge(options, folder_.Path());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  Json PointOf(const std::string& dispatches) {
    return AnalyzeAsJson({"-p", path_, "-d", dispatches})["workloads"][0]["roofline"]["points"][0];
  }

  std::string path_ = SharedPath("field/recordings/once");
  TempFolder folder_;
};

TEST_F(LaunchedOnce, JsonBoundsTheTruth) {
  const Json point = PointOf("0-2");
  EXPECT_NEAR(point["operations"], kCounted + 103'079'215'104.0 / 121'421 * 267'984, 1);
  EXPECT_EQ(point["operations_bounds"]["low"], kCounted);
  EXPECT_GT(point["operations_bounds"]["high"], kTruth);
  EXPECT_LT(point["operations_bounds"]["high"], 1.15 * kTruth);
  EXPECT_EQ(point["estimate"]["method"], "rotation");
  EXPECT_DOUBLE_EQ(point["estimate"]["coverage"], 2.0 / 3);
  EXPECT_DOUBLE_EQ(point["estimate"]["time_coverage"], kTimeShare);

  const Json measured = PointOf("0-1");
  EXPECT_EQ(measured["operations"], kCounted);
  EXPECT_FALSE(measured.contains("estimate"));
  EXPECT_FALSE(measured.contains("operations_bounds"));
}

TEST_F(LaunchedOnce, TextAndPicturesGiveTheShare) {
  const std::string text = Analyze({"-b", "4", "3"});
  EXPECT_THAT(text, ContainsRegex("BF16 +~835[0-9.]+ \\(39%\\) +~"));
  EXPECT_THAT(text, HasSubstr("of ~365G BF16 operations, 137G are from counted launches"));
  EXPECT_THAT(text, HasSubstr("(BF16, ~39%)"));
  EXPECT_THAT(text, ContainsRegex("DRAM +1160.29 "));  // All three counted that.
  EXPECT_THAT(Analyze({"-b", "4", "3", "-d", "0-1"}), Not(HasSubstr("~")));
  EXPECT_THAT(Analyze({"--output-format", "svg", "--output-name", "-"}), HasSubstr("(BF16, ~39%)"));
  EXPECT_THAT(RunRidge({"explain", "ops.matrix.bf16", "-p", path_}).out,
              ContainsRegex("67%\\s+of\\s+the\\s+launches\\s+and\\s+39%"));
}

TEST_F(LaunchedOnce, TablesHaveColumnsForIt) {
  Analyze({"--output-format", "csv", "--output-name", "out"});
  const auto read = [&](const char* name) { return ReadSmallFile(folder_.Path() / "out" / name); };
  EXPECT_THAT(read("roofline_points.csv"),
              ContainsRegex("operations_low,operations_high,samples,spread,coverage,time_coverage\n"
                            "[^\n]*BF16[^\n]*,137438953472,[0-9]+,2,0,0.666[0-9]*,0.386"));
  EXPECT_THAT(read("metrics.csv"), ContainsRegex("ops.matrix.bf16[^\n]*,0.666[0-9]*,0.386"));
  EXPECT_THAT(read("4.4_Roofline_Points.csv"), ContainsRegex("Estimated\n[^\n]*GOP/s \\(39%\\)"));
}

// Recorded: 32 of the 100 launches were counted, and have the time of the others.
TEST(Estimates, TheSummarySaysHowManyLaunchesWereMeasured) {
  const std::string path = SourcePath("examples/workloads/triad");
  std::string summary = RunRidge({"analyze", "-p", path}).out;
  std::ranges::replace(summary, '\n', ' ');
  EXPECT_THAT(summary, ContainsRegex("100 launches, ~[0-9.]+ ms in all"));
  EXPECT_THAT(summary, ContainsRegex("~[0-9]+% DRAM"));
  EXPECT_THAT(summary, HasSubstr("32% were counted and 68% have their own time"));

  const Json workload = AnalyzeAsJson({"-p", path})["workloads"][0];
  EXPECT_EQ(workload["kernels"][0]["estimate"]["samples"], 68);
  EXPECT_TRUE(workload["findings"][0]["evidence"][0].contains("estimate"));
  EXPECT_THAT(workload["findings"][0]["message"].get<std::string>(), HasSubstr("~"));
}

TEST(Estimates, AShareIsNeverRoundedToAllOrNothing) {
  EXPECT_EQ(ShareText(1), "100%");
  EXPECT_EQ(ShareText(0.9999), "99%");
  EXPECT_EQ(ShareText(0.386), "39%");
  EXPECT_EQ(ShareText(0.0001), "<1%");
}

// The recorded kernel's times are made measurements, and a made-up kernel takes three times as
// long.
TEST(ShareOfTime, IsAnEstimateIfTheTotalIsOne) {
  for (const bool is_estimate : {false, true}) {
    Workload workload = ImportWorkload(SourcePath("tests/fixtures/isa/slow-line"));
    Dispatch other = workload.dispatches.back();
    ++other.id;
    other.kernel = workload.kernels.size();
    other.launch_class = workload.class_count++;
    other.duration_ns = 0;
    other.duration_from_class = is_estimate;
    for (Dispatch& dispatch : workload.dispatches) {
      dispatch.duration_from_class = false;
      other.duration_ns += 3 * dispatch.duration_ns;
    }
    workload.kernels.push_back({"other"});
    workload.dispatches.push_back(other);
    const TempFolder folder;
    const std::string path = folder.Path() / "w";
    WriteNativeWorkload(workload, path);

    const auto has_share = ContainsRegex(is_estimate ? "gather +~25.0%" : "gather +25.0%");
    EXPECT_THAT(RunRidge({"analyze", "-p", path}).out, has_share);
    EXPECT_THAT(RunRidge({"isa", path, "--all"}).out, has_share);
    const Json code =
        Json::parse(RunRidge({"isa", path, "--output-format", "json", "--output-name", "-"}).out);
    EXPECT_EQ(code.dump().find("time_percent_estimate") != std::string::npos, is_estimate);
    const Json report = AnalyzeAsJson({"-p", path})["workloads"][0];
    EXPECT_FALSE(report["kernels"][1].contains("estimate"));
    EXPECT_EQ(report["kernels"][1].contains("percent_estimate"), is_estimate);
    EXPECT_EQ(report.contains("histogram_estimate"), is_estimate);
  }
}

}  // namespace
}  // namespace ridge::test
