// Findings, the roofline and `ridge check` on recordings from real GPUs.
#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"
#include "view/files/report_files.hpp"

namespace ridge::test {
namespace {
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string Example(const std::string& name) { return SourcePath("examples/workloads/" + name); }
std::string Shared(const std::string& name) { return SharedPath("workloads/" + name); }

std::vector<std::string> RulesOf(const Json& workload, const std::string& kernel) {
  std::vector<std::string> rules;
  for (const Json& finding : workload["findings"]) {
    if (finding["kernel"].get<std::string>().starts_with(kernel + "("))
      rules.push_back(finding["rule"]);
  }
  return rules;
}

TEST(Findings, EachFlawIsItsKernelsTopFindingAndNoneOfItsTwins) {
  std::map<std::string, Json> workloads;
  const std::string pairs = ReadSmallFile(SourcePath("examples/findings/pairs.tsv"));
  const std::vector<std::string_view> lines = Split(Trim(pairs), '\n');
  ASSERT_GT(lines.size(), 20);
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> cells = Split(line, '\t');
    const auto [name, rule, group] =
        std::tuple<std::string, std::string, std::string>(cells[0], cells[1], cells[2]);
    Json& workload = workloads[group];
    if (workload.is_null()) {
      workload = AnalyzeAsJson({"-p", Example("findings-" + group), "-b", "findings",
                                "--max-stat-num", "99"})["workloads"][0];
      for (const Json& finding : workload["findings"]) {
        EXPECT_LE(finding["speedup"]["high"], 2 * finding["speedup"]["low"].get<double>())
            << finding;
      }
    }
    const std::vector<std::string> rules = RulesOf(workload, name + "_slow");
    EXPECT_TRUE(!rules.empty() && rules.front() == rule) << name << " has " << Join(rules, ", ");
    EXPECT_THAT(RulesOf(workload, name + "_fixed"), Not(testing::Contains(rule))) << name;
  }
}

TEST(Tutorial, ShowsWhatRidgePrints) {
  const std::string page = ReadSmallFile(SourcePath("docs/tutorial.md"));
  size_t checked = 0;
  for (size_t at = 0; (at = page.find("\n$ ridge ", at)) != std::string::npos; ++checked) {
    const size_t line_end = page.find('\n', at + 1);
    const std::vector<std::string_view> words =
        Split(std::string_view(page).substr(at + 9, line_end - at - 9), ' ');
    const std::string printed =
        RunRidge({words.begin(), words.end()}, SourcePath("examples/workloads")).out;
    at = page.find("\n```", line_end);
    for (const std::string_view line :
         Split(std::string_view(page).substr(line_end, at - line_end), '\n')) {
      EXPECT_THAT(printed, HasSubstr(std::string(line)));
    }
  }
  EXPECT_GE(checked, 5);
}

TEST(Findings, OfAUserTakeThePlaceOfALastResort) {
  const TempFolder folder;
  const std::string rule = folder.Write(
      "rule.toml",
      R"(rule = [{name = "mine", under = ["limit.dram"], remaining = "0.5", problem = "P"}])");
  const Json findings = AnalyzeAsJson({"-p", Example("tutorial-3"), "--findings", "--config-dir",
                                       rule})["workloads"][0]["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["rule"], "mine");
}

TEST(Extending, TheTomlOfThePageAddsAMetricAFindingAndAChip) {
  const std::string page = ReadSmallFile(SourcePath("docs/extending.md"));
  std::string toml;
  bool is_toml = false;
  for (const std::string_view line : Split(page, '\n')) {
    if (line.starts_with("```")) {
      is_toml = line == "```toml";
    } else if (is_toml) {
      toml.append(line) += '\n';
    }
  }
  const TempFolder folder;
  const std::string config = folder.Write("page.toml", toml);
  // 9,175,040 instructions in 131,072 warps.
  EXPECT_THAT(
      RunRidge({"analyze", "-p", Example("tutorial-1"), "--findings", "--config-dir", config}).out,
      HasSubstr("Warps end soon after they start (Instructions per Warp ~70)"));
  // 256 registers leave room for four waves of 64.
  const std::string code = folder.Write("k.s", "v_mov_b32 v63, 0\ns_endpgm\n");
  EXPECT_THAT(RunRidge({"isa", code, "--arch", "gfx900", "--config-dir", config}).out,
              HasSubstr("4 of 10 waves per SIMD"));
}

TEST(Check, ExitsWithThreeOnARegressionAndSaysWhy) {
  const Outcome slower =
      RunRidge({"check", "-p", Example("tutorial-3"), "-p", Example("tutorial-2")});
  EXPECT_EQ(slower.status, 3);
  EXPECT_THAT(slower.out, AllOf(HasSubstr("2.34x slower"), HasSubstr("bank conflicts")));
  EXPECT_EQ(RunRidge({"check", "-p", Example("tutorial-2"), "-p", Example("tutorial-3")}).status,
            0);
  EXPECT_EQ(RunRidge({"check", "-p", Example("tutorial-3"), "-p", Example("tutorial-2"),
                      "--max-slowdown", "200"})
                .status,
            0);
}

TEST(Check, ExitsWithOneIfItCanJudgeNothing) {
  const Outcome outcome = RunRidge(
      {"check", "-p", Example("tutorial-2"), "-p", Example("tutorial-3"), "--launches", "90"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no kernel could be judged"));
}

TEST(Check, WritesMarkdownInWhichNamesStayText) {
  const Outcome outcome =
      RunRidge({"check", "-p", Example("tutorial-2"), "-p", Example("tutorial-3"),
                "--output-format", "md", "--output-name", "-"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("### Faster"),
                                 HasSubstr("| transpose\\<2\\> | 87.4 us | 37.4 us |")));
}

TEST(Check, TheSwizzledGemmIsTheSameAndSaysWhatMoved) {
  SKIP_WITHOUT_SHARED_DATA();
  Outcome outcome = RunRidge(
      {"check", "-p", Shared("gemm-no-swizzle-mi325x"), "-p", Shared("gemm-swizzle-mi325x")});
  EXPECT_EQ(outcome.status, 0);
  std::ranges::replace(outcome.out, '\n', ' ');
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("micro_tk is the same (184 us to 186 us, 60 launches each)"),
                    HasSubstr("58% more scalar instructions"),
                    HasSubstr("11% fewer L2 misses and no bank conflicts in either")));
}

TEST(Roofline, VcopyMovesSixteenMebibytes) {
  SKIP_WITHOUT_SHARED_DATA();
  constexpr double kBytes = 16 << 20;
  for (const std::string chip : {"mi100", "mi200", "mi300a", "mi300x", "mi300x-long", "mi350"}) {
    const Json report =
        AnalyzeAsJson({"-p", Shared("vcopy-" + chip), "-b", "4", "--launches", "1"});
    const Json bytes = report["workloads"][0]["roofline"]["points"].at(0)["bytes"];
    EXPECT_EQ(bytes["l2"], kBytes) << chip;
    if (chip == "mi350") {
      EXPECT_TRUE(bytes["hbm"].is_null());
    } else {
      EXPECT_NEAR(bytes["hbm"], kBytes, kBytes / 100) << chip;
    }
  }
}

TEST(Roofline, TheGemmsMatrixOperationsAreExactUnderAMeasuredCeiling) {
  SKIP_WITHOUT_SHARED_DATA();
  const Json roofline = AnalyzeAsJson(
      {"-p", Shared("rocblas-gemm-mi210"), "-k", "_SB_", "-b", "4"})["workloads"][0]["roofline"];
  EXPECT_EQ(roofline["points"][0]["data_type"], "FP32");
  EXPECT_EQ(roofline["points"][0]["matrix_operations"], 8796093022208);
  EXPECT_EQ(roofline["ceilings"][0]["source"], "measured");
}

TEST(Roofline, AComparisonDrawsArrowsInAWellFormedPicture) {
  const TempFolder folder;
  RunRidge({"analyze", "-p", Example("tutorial-1"), "-p", Example("tutorial-3"), "--output-format",
            "svg", "--output-name", "roof"},
           folder.Path());
  EXPECT_THAT(ReadSmallFile(folder.Path() / "roof.svg"),
              AllOf(HasSubstr("marker-end"), HasSubstr("data sheet")));
  EXPECT_EQ(RunProgram({"python3", "-c", "import xml.dom.minidom as x; x.parse('roof.svg')"},
                       folder.Path())
                .status,
            0);
}

TEST(Roofline, NamesStayTextInThePicture) {
  EXPECT_THAT(RooflineSvg({.title = "größe<矩>&\x01\xFF", .highest = {1, 1}}),
              HasSubstr(">gr&#246;&#223;e&#60;&#30697;&#62;&#38;?\?</text>"));
}

}  // namespace
}  // namespace ridge::test
