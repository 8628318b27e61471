// `ridge analyze` and `ridge explain` as a user runs them, on the synthetic MI200 fixture, whose
// README has the hand-worked answers.
#include <gmock/gmock.h>
#include <sqlite3.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kFixture = SourcePath("tests/fixtures/synthetic-mi200");

Outcome Analyze(std::vector<std::string> options, const fs::path& folder = {}) {
  options.insert(options.begin(), {"analyze", "-p", kFixture});
  return RunRidge(options, folder);
}

// A copy of the fixture in which the kernel `gemm` has another name.
fs::path WithKernelNamed(const TempFolder& folder, const std::string& name) {
  for (const fs::directory_entry& entry : fs::directory_iterator(kFixture)) {
    if (entry.path().extension() != ".csv") continue;
    std::string text = ReadSmallFile(entry.path());
    if (const size_t at = text.find("gemm"); at != std::string::npos) {
      const size_t begin = text.rfind('"', at) + 1;
      text.replace(begin, text.find('"', at) - begin, name);
    }
    folder.Write("renamed/" + entry.path().filename().string(), text);
  }
  return folder.Path() / "renamed";
}

std::string Query(const fs::path& path, const char* sql) {
  sqlite3* database = nullptr;
  sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
  std::string result;
  const auto take = [](void* text, int, char** values, char**) {
    *static_cast<std::string*>(text) += values[0] ? values[0] : "NULL";
    return 0;
  };
  EXPECT_EQ(sqlite3_exec(database, sql, take, &result, nullptr), SQLITE_OK) << sql;
  sqlite3_close(database);
  return result;
}

TEST(Summary, ShowsEachKernelOnItsOwnLineWithoutColourInAPipe) {
  const Outcome outcome = Analyze({});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("0 +gemm +76.9% +1 +100 us"));
  EXPECT_THAT(outcome.out, ContainsRegex("1 +copy +23.1% +2 +15.0 us"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("\x1b")));
  EXPECT_THAT(outcome.out, Not(HasSubstr("note:")));
}

TEST(Summary, IsColouredOnATerminalUnlessTurnedOff) {
  const auto on_terminal = [](const std::string& setting) {
    const std::string command = Format("env TERM=xterm {} '{}' analyze -p '{}' -k gemm -b sol",
                                       setting, BuildPath("ridge").string(), kFixture);
    return RunProgram({"script", "--quiet", "--command", command, "/dev/null"}).out;
  };
  EXPECT_THAT(on_terminal("NO_COLOR="), ContainsRegex("\x1b\\[33m +90.00"));  // The L2 hit rate.
  EXPECT_THAT(on_terminal("NO_COLOR=1"), AllOf(HasSubstr("90.00"), Not(HasSubstr("\x1b"))));
}

TEST(Json, HoldsTheSelectionAndEachKernel) {
  const Json workload = AnalyzeAsJson({"-p", kFixture})["workloads"][0];
  EXPECT_EQ(workload["device"]["arch"], "gfx90a");
  EXPECT_EQ(workload["dispatch_count"], 3);
  EXPECT_DOUBLE_EQ(Avg(workload, "l2.hit_rate"), 100.0 * 930 / 1100);
  const Json copy = workload["kernels"][1];
  EXPECT_EQ(copy["short_name"], "copy");
  EXPECT_EQ(copy["total_ns"], 30000);
  EXPECT_DOUBLE_EQ(Avg(copy, "l2.hit_rate"), 30);
  EXPECT_DOUBLE_EQ(Avg(copy, "l2.fabric.read_bandwidth"), 640);
  EXPECT_EQ(Metric(copy, "lds.latency")["missing"], "not_collected");
  EXPECT_EQ(Metric(copy, "lds.latency")["values"], Json::object());
}

TEST(Json, FollowsBlocksFiltersAndTheTimeUnit) {
  const Json workload =
      AnalyzeAsJson({"-p", kFixture, "-d", "2", "-b", "7.2.0", "-t", "us"})["workloads"][0];
  ASSERT_EQ(workload["metrics"].size(), 1);
  EXPECT_EQ(workload["metrics"][0]["unit"], "us");
  EXPECT_EQ(workload["metrics"][0]["values"]["avg"], 20);
  EXPECT_EQ(workload["kernels"][0]["total_ns"], 20000);
}

TEST(Tables, AreSideBySideForRidgeAndBlendedOnlyForRocprofCompute) {
  EXPECT_THAT(Analyze({"-b", "17.1.2"}).out,
              AllOf(ContainsRegex("#0 gemm +#1 copy"), ContainsRegex("90.00 +30.00 +percent")));
  const Outcome old = RunProgram({BuildPath("rocprof-compute"), "analyze", "-p", kFixture});
  EXPECT_THAT(old.out, AllOf(HasSubstr("all 2 selected kernels together"),
                             ContainsRegex("17.1.2 +Hit Rate +84.55"), HasSubstr("┌ L2")));
}

TEST(Tables, OfAProfilesTimelineGoWithTopStats) {
  const std::string profile = SourcePath("tests/fixtures/profile-v2");
  EXPECT_THAT(RunRidge({"analyze", "-p", profile, "--all"}).out, HasSubstr("T. Timeline"));
  EXPECT_THAT(RunRidge({"analyze", "-p", profile, "-b", "0"}).out, HasSubstr("T. Timeline"));
  EXPECT_THAT(RunRidge({"analyze", "-p", profile, "-b", "1"}).out,
              AllOf(HasSubstr("System Info"), Not(HasSubstr("T. Timeline"))));
}

TEST(Tables, OptionsShapeThem) {
  EXPECT_THAT(Analyze({"-k", "1", "--metric", "17.1.2", "--decimal", "4", "--cols", "1"}).out,
              HasSubstr("17.1.2  30.0000\n"));
  EXPECT_THAT(Analyze({"-b", "17.1.2", "--include-cols", "Description"}).out,
              HasSubstr("Description"));
  EXPECT_THAT(Analyze({"-b", "3", "--view", "table"}).out, Not(HasSubstr("┌")));
  EXPECT_THAT(Analyze({"--list-stats"}).out, ContainsRegex("\n +2 +1 +copy .* 20000.00"));
  EXPECT_THAT(Analyze({"-k", "[g]em[m]"}).out, AllOf(HasSubstr("gemm"), Not(HasSubstr("copy"))));
}

TEST(Comparison, EachSideHasItsOwnFilter) {
  const Json report = AnalyzeAsJson({"-p", kFixture, "-d", "0", "-p", kFixture, "-d", "2"});
  EXPECT_NE(report["workloads"][0]["name"], report["workloads"][1]["name"]);
  const Json pair = report["comparisons"][0]["kernels"][0];
  EXPECT_EQ(pair["speedup"]["value"], 0.5);
  EXPECT_EQ(pair["verdict"], "unknown");
  const auto change = std::ranges::find(pair["changes"], Json("l2.hit_rate"),
                                        [](const Json& each) { return each["name"]; });
  ASSERT_NE(change, pair["changes"].end());
  EXPECT_EQ((*change)["baseline"], 75);
  EXPECT_EQ((*change)["current"], 0);
}

TEST(Comparison, PairsKernelsWhoseTemplateArgumentsDiffer) {
  const TempFolder folder;
  const std::string renamed = WithKernelNamed(folder, "void gemm<256, true>(half*)");
  EXPECT_THAT(Analyze({"-p", renamed}).out,
              AllOf(ContainsRegex("Kernel +synthet.* +renamed +Change"), HasSubstr("short name")));
}

TEST(Files, EveryFormatHoldsTheSameNumber) {
  const TempFolder folder;
  for (const char* format : {"txt", "csv", "json", "db"}) {
    const Outcome outcome =
        Analyze({"-k", "copy", "--output-format", format, "--output-name", "out"}, folder.Path());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_THAT(ReadSmallFile(folder.Path() / "out.txt"), ContainsRegex("17.1.2 +Hit Rate +30.00"));
  EXPECT_THAT(ReadSmallFile(folder.Path() / "out/metrics.csv"),
              HasSubstr("0,1,17.1.2,l2.hit_rate,Hit Rate,,,percent,30,0,75,"));
  EXPECT_TRUE(fs::exists(folder.Path() / "out/2.1_System_Speed-of-Light.csv"));
  EXPECT_EQ(
      Avg(Json::parse(ReadSmallFile(folder.Path() / "out.json"))["workloads"][0], "l2.hit_rate"),
      30);
  const fs::path database = folder.Path() / "out.db";
  EXPECT_EQ(Query(database, "SELECT avg FROM metrics WHERE id = '17.1.2' AND kernel_id = 1"),
            "30.0");
  EXPECT_EQ(Query(database, "SELECT DISTINCT avg FROM metrics WHERE name = 'lds.latency'"), "NULL");
  EXPECT_EQ(Query(database, "SELECT sum(end_ns - start_ns) FROM dispatches"), "30000");
}

TEST(Files, ALongTraceHasARowForEachLaunchAndNoneForItsTotal) {
  std::string events = "[";
  for (int i = 0; i < 270'000; ++i)
    events += Format(R"({{"ph":"X","cat":"kernel","name":"k","pid":0,"ts":{},"dur":1}},)", 2 * i);
  events.back() = ']';
  const TempFolder folder;
  folder.Write("long.json", events);
  RunRidge({"analyze", "-p", "long.json", "--output-format", "csv", "--output-name", "out"},
           folder.Path());
  EXPECT_THAT(ReadSmallFile(folder.Path() / "out/workloads.csv"), HasSubstr(",270000,"));
  EXPECT_EQ(std::ranges::count(ReadSmallFile(folder.Path() / "out/dispatches.csv"), '\n'),
            1 + 270'000);
}

TEST(Files, NothingIsOverwrittenUnaskedOrWrittenIntoAnInput) {
  const TempFolder folder;
  const fs::path old = folder.Write("out.txt", "precious");
  EXPECT_THAT(Analyze({"-o", old}).err, HasSubstr("--overwrite"));
  EXPECT_EQ(ReadSmallFile(old), "precious");
  EXPECT_EQ(Analyze({"-o", old, "--overwrite"}).status, 0);
  EXPECT_THAT(ReadSmallFile(old), HasSubstr("Top Kernels"));

  EXPECT_THAT(Analyze({"--save-dfs", folder.Path(), "--overwrite"}).err, HasSubstr("not a report"));
  const fs::path input = WithKernelNamed(folder, "k");
  const Outcome inside =
      RunRidge({"analyze", "-p", input, "-o", input / "pmc_perf.csv", "--overwrite"});
  EXPECT_EQ(inside.status, 1);
  EXPECT_THAT(inside.err, HasSubstr("inside the workload"));
}

TEST(Files, KernelNamesStayText) {
  const TempFolder folder;
  const std::string name = "=cmd|'); DROP TABLE kernels;--\x1b[2J";
  const std::string input = WithKernelNamed(folder, name);
  EXPECT_THAT(RunRidge({"analyze", "-p", input, "--all"}).out, Not(HasSubstr("\x1b")));
  EXPECT_EQ(AnalyzeAsJson({"-p", input})["workloads"][0]["kernels"][0]["name"], name);
  for (const char* format : {"csv", "db"}) {
    RunRidge({"analyze", "-p", input, "--output-format", format, "--output-name", "out"},
             folder.Path());
  }
  EXPECT_THAT(ReadSmallFile(folder.Path() / "out/kernels.csv"), HasSubstr("\"'=cmd|"));
  EXPECT_EQ(Query(folder.Path() / "out.db", "SELECT name FROM kernels WHERE kernel_id = 0"), name);
}

TEST(Catalog, UsersAddMetricsAndPanels) {
  const TempFolder folder;
  folder.Write("panels/mine.toml",
               "\xEF\xBB\xBF[metric.\"my.lookups\"]\r\nformula = \"TCC_HIT_sum + TCC_MISS_sum\"\r\n"
               "[[block]]\nid = 40\nalias = \"mine\"\ntitle = \"Mine\"\n"
               "[[table]]\nid = \"40.1\"\ntitle = \"Lookups\"\nrows = [\"my.lookups\"]\n");
  const Json report = AnalyzeAsJson(
      {"--config-dir", folder.Path() / "panels", "-p", kFixture, "-k", "copy", "-b", "mine"});
  EXPECT_EQ(Avg(report["workloads"][0], "my.lookups"), 50);

  folder.Write("panels/typo.toml", "term.t = \"duration\"");
  EXPECT_THAT(Analyze({"--config-dir", folder.Path() / "panels"}).err,
              HasSubstr("'duration' is no"));
}

TEST(Catalog, IsListedWithoutAWorkload) {
  EXPECT_THAT(RunRidge({"--list-metrics", "gfx942"}).out,
              ContainsRegex("17.1.2 +Hit Rate +l2.hit_rate"));
  EXPECT_THAT(RunRidge({"analyze", "--list-blocks", "sm_90"}).out, ContainsRegex("12 +lds"));
  EXPECT_THAT(RunRidge({"--list-metrics", "gfx1"}).err, HasSubstr("choose from"));
}

TEST(Catalog, TheReferencePageIsCurrent) {
  EXPECT_TRUE(RunRidge({"--list-metrics", "all"}).out ==
              ReadSmallFile(SourcePath("docs/metrics.md")))
      << "run: build/ridge --list-metrics all > docs/metrics.md";
}

TEST(Explain, ShowsFormulaInputsAndPasses) {
  EXPECT_THAT(RunRidge({"explain", "l2.hit_rate"}).out,
              AllOf(HasSubstr("TCC_HIT_sum"), HasSubstr("sm_90")));
  const std::string text = RunRidge({"explain", "17.1.2", "-p", kFixture, "-k", "copy"}).out;
  EXPECT_THAT(text, HasSubstr("30 percent (measured)"));
  EXPECT_THAT(text,
              ContainsRegex("TCC_MISS_sum +35.00 +measured in 2 of 2 dispatches +pmc_perf.csv"));
  EXPECT_THAT(RunRidge({"explain", "lds.latency", "-p", kFixture}).out,
              ContainsRegex("SQ_INST_LEVEL_LDS_ACCUM +not collected"));
  EXPECT_THAT(RunRidge({"explain", "hit_rate"}).err, HasSubstr("l2.hit_rate"));
}

TEST(Usage, MistakesExitWithTwoAndFailuresWithOne) {
  const std::vector<std::tuple<std::vector<std::string>, int, std::string>> cases{
      {{"-b", "99"}, 2, "--list-metrics gfx90a"},
      {{"-n", "per_thread"}, 2, "per_wave"},
      {{"--output-form", "txt"}, 2, "--help"},
      {{"--specs-correction", "xcds:8"}, 2, "no fact"},
      {{"--output-format", "db", "--output-name", "-"}, 2, "standard output"},
      {{"--nodes", "a"}, 2, "own -p"},
      {{"-p", kFixture, "-p", kFixture, "-k", "a", "-k", "b"}, 2, "2 times for 3 workloads"},
      {{"-k", "conv"}, 1, "gemm, copy"},
      {{"-p", "/no/such/folder"}, 1, "/no/such/folder"}};
  for (const auto& [options, status, message] : cases) {
    const Outcome outcome = Analyze(options);
    EXPECT_EQ(outcome.status, status) << Join(options, " ");
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Usage, TheVersionHasFourLinesUnderTheOldName) {
  EXPECT_THAT(RunProgram({BuildPath("rocprof-compute"), "--version"}).out,
              testing::MatchesRegex("-{40}\nrocprofiler-compute version: [0-9.]+ \\(release\\)\n"
                                    "Git revision: .*\n-{40}\n"));
}

TEST(Layers, AnUpwardIncludeOrAStrayVendorHeaderIsRefused) {
  const TempFolder tree;
  tree.Write("src/metrics/a.cpp",
             "#include \"store/workload/workload.hpp\"\n#include \"tables/table.hpp\"\n");
  tree.Write("collectors/core/b.cpp", "#include <cupti.h>\n");
  const Outcome outcome = RunProgram({SourcePath("scripts/check-layers"), tree.Path()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err,
            "src/metrics/a.cpp may not include tables/table.hpp\n"
            "collectors/core/b.cpp may not include a vendor header\n");
}

TEST(Summary, OfAFileOfTotalsHasTotalsAndNoLaunch) {
  const std::string proton = SourcePath("tests/fixtures/formats/hatchet");
  EXPECT_THAT(RunRidge({"analyze", "-p", proton}).out,
              ContainsRegex("scale +95.7% +5 +110 us +22.0 us"));
  EXPECT_THAT(RunRidge({"analyze", "-p", proton, "--by", "range"}).out,
              ContainsRegex("forward +73.9% +85.0 us +3"));
  EXPECT_EQ(RunRidge({"query", "-p", proton, "--output-format", "csv",
                      "SELECT count(*) n FROM dispatches"})
                .out,
            "n\n0\n");
  // Four launches of 20 us against five of 22 us.
  EXPECT_THAT(
      RunRidge({"analyze", "-p", SourcePath("tests/fixtures/formats/nsys-stats"), "-p", proton})
          .out,
      AllOf(HasSubstr("No verdict"), ContainsRegex("20.0 us +22.0 us +\\+10.0%")));
  const TempFolder folder;
  for (const char* format : {"perfetto", "dispatches"}) {
    EXPECT_THAT(
        RunRidge({"export", "-p", proton, "--format", format, "-o", folder.Path() / "out"}).err,
        HasSubstr("needs single launches"));
  }
}

}  // namespace
}  // namespace ridge::test
