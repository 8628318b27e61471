#include <csignal>

#include <gmock/gmock.h>

#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "support/report_json.hpp"
#include "view/tui/tmux.hpp"

namespace ridge::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string Example(const std::string& name) { return SourcePath("examples/workloads/" + name); }
std::string Synthetic() { return SourcePath("tests/fixtures/synthetic-mi200"); }

// The first line that has `text`.
std::string LineWith(const std::string& screen, const std::string& text) {
  for (const std::string_view line : Split(screen, '\n')) {
    if (line.find(text) != std::string_view::npos) return std::string(line);
  }
  throw Error("no line has '{}':\n{}", text, screen);
}

// A synthetic rocprofv3 kernel trace with one launch of each kernel, the first the longest.
std::string WriteTrace(const TempFolder& folder, const std::vector<std::string>& names) {
  std::string csv =
      "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n";
  for (size_t i = 0; i < names.size(); ++i) {
    const size_t start = (i + 1) * 1'000'000;
    csv += Format("KERNEL_DISPATCH,1,1,{},\"{}\",{},{}\n", i + 1, names[i], start,
                  start + 1000 * (names.size() - i));
  }
  return folder.Write("7_kernel_trace.csv", csv);
}

class TerminalUi : public testing::Test {
  void SetUp() override {
    if (!Tmux::IsInstalled()) GTEST_SKIP() << "tmux is not installed";
  }
};

TEST_F(TerminalUi, ShowsEveryViewOfAKernelAt80By24) {
  const Tmux tmux({"-p", Example("tour")});
  EXPECT_THAT(tmux.Await("q quit"),
              AllOf(HasSubstr("tour on H200"), ContainsRegex("0 fma_loop +~44%"),
                    ContainsRegex("1 triad +~29%"), HasSubstr("89% DRAM")));
  // The share is of the whole workload's time, as in the summary, though one kernel is shown.
  EXPECT_THAT(
      tmux.Press({"End"}, "200 launches, median 88.1 us, ~27.3% of the time"),
      AllOf(HasSubstr("1.9x to 3.7x faster, about 17%"), HasSubstr("[lds.bank_conflicts]")));
  EXPECT_THAT(tmux.Press({"2"}, "2.1 System Speed-of-Light"),
              AllOf(ContainsRegex("Memory Throughput +~81.98"), Not(HasSubstr("more >"))));
  EXPECT_THAT(tmux.Press({"3"}, "Shared memory"),
              AllOf(HasSubstr("conflicts ~92%"), Not(HasSubstr("more >"))));
  EXPECT_THAT(tmux.Press({"NPage"}, "┌ DRAM"), ContainsRegex("busy +~32%"));
  EXPECT_THAT(tmux.Press({"4"}, "operations per byte"), HasSubstr("● DRAM 4.71 TB/s"));
  EXPECT_THAT(tmux.Press({"?"}, "Show the next workload"), HasSubstr("Quit"));
}

TEST_F(TerminalUi, ShowsTheNumbersOfTheJsonInEveryNormalisation) {
  const Tmux tmux({"-p", Example("tour"), "--max-stat-num", "1"});
  tmux.Await("q quit");
  tmux.Resize(130, 70);
  tmux.Press({"End", "/", "3.1.", "Enter"}, "search: 3.1.");
  for (const std::string unit : {"kernel", "wave", "cycle", "second"}) {
    const std::string screen = tmux.Await("─ per " + unit);
    const Json report = AnalyzeAsJson({"-p", Example("tour"), "-b", "3.1", "-n", "per_" + unit});
    size_t compared = 0;
    for (const Json& metric : report["workloads"][0]["kernels"][2]["metrics"]) {
      const double avg = metric["values"].value("avg", 0.0);
      if (avg < 0.01) continue;
      EXPECT_THAT(LineWith(screen, metric["id"].get<std::string>() + " "),
                  HasSubstr(Format("{:.2f}  {}", avg, metric["unit"].get<std::string>())));
      ++compared;
    }
    EXPECT_GT(compared, 20) << unit;
    tmux.Run({"send-keys", "n"});
  }
}

// The fixture's README works these values out by hand.
TEST_F(TerminalUi, SearchesMetricsAndExplainsThem) {
  const Tmux tmux({"-p", Synthetic()});
  tmux.Await("q quit");
  EXPECT_THAT(tmux.Press({"End", "/", "L2.HIT_ratex", "BSpace", "Enter"}, "Enter explain"),
              AllOf(ContainsRegex("L2 Cache Hit Rate .* 30.00"), Not(HasSubstr("FLOPs"))));
  EXPECT_THAT(tmux.Press({"Enter"}, "Explanation"),
              AllOf(HasSubstr("30 percent (measured)"), ContainsRegex("TCC_HIT_sum +15.00"),
                    HasSubstr("pmc_perf.csv")));
  tmux.Press({"q", "["}, "90.00");
  tmux.Press({"/", "no such thing"}, "No metric matches 'no such thing'");
  EXPECT_THAT(tmux.Press({"Escape"}, "1 System Info"), Not(HasSubstr("search:")));
}

TEST_F(TerminalUi, OpensBlocksAndSaysWhichHaveNoCounters) {
  const Tmux tmux({"-p", Synthetic()});
  tmux.Await("q quit");
  EXPECT_THAT(tmux.Press({"2", "Down", "Down", "Enter"}, "+  2 System Speed-of-Light"),
              HasSubstr("13 Instruction Cache: not collected"));
  EXPECT_THAT(tmux.Press({"Up", "Enter"}, "1.1 System Info"), ContainsRegex("gpu_arch +gfx90a"));
}

TEST_F(TerminalUi, MakesAKernelTheBaselineOfTheOthers) {
  const Tmux tmux({"-p", Synthetic()});
  tmux.Await("q quit");
  tmux.Press({"5"}, "There is no baseline");
  EXPECT_THAT(tmux.Press({"]", "b"}, "This is the baseline"), ContainsRegex("gemm +base"));
  tmux.Press({"]"}, "Against gemm, copy");
  EXPECT_THAT(tmux.Press({"/", "l2.hit_rate", "Enter"}, "Enter explain"),
              ContainsRegex(" 90.00 +30.00 +-66.67"));
  tmux.Press({"[", "b"}, "per kernel ─ search:");
  EXPECT_THAT(tmux.Press({"]"}, "30.00"), Not(HasSubstr("baseline:")));
}

TEST_F(TerminalUi, ComparesWorkloadsKernelByKernel) {
  const std::vector<std::string> both{"-p", Example("tutorial-0"), "-p", Example("tutorial-2")};
  const double speedup = AnalyzeAsJson(both)["comparisons"][0]["kernels"][0]["speedup"]["value"];
  const Tmux tmux(both);
  EXPECT_THAT(tmux.Await("baseline: step0"),
              AllOf(HasSubstr(Format("{:.2f}x", speedup)), HasSubstr("Largest changes first"),
                    HasSubstr(Format("{:+.0f}%", 100 * (1 / speedup - 1)))));
  tmux.Press({"4"}, "○");
  EXPECT_THAT(tmux.Press({"5", "w"}, "baseline: step2"),
              AllOf(HasSubstr("step0 on"), HasSubstr("slower")));
  EXPECT_THAT(tmux.Press({"b"}, "There is no baseline"), Not(HasSubstr("baseline:")));
}

TEST_F(TerminalUi, ShowsWhereTheTimeOfATraceWent) {
  const Tmux tmux({"-p", SourcePath("tests/fixtures/trace-v1")});
  EXPECT_THAT(tmux.Await("9.05 ms of wall time"), HasSubstr("T.1 GPU Time"));
  EXPECT_THAT(tmux.Press({"Down"}, "3 launches, median 5.00 us"), Not(HasSubstr("GPU Time")));
}

TEST_F(TerminalUi, FollowsTheSizeOfTheTerminal) {
  const Tmux tmux({"-p", Example("tour")}, "export LINES=24 COLUMNS=80");
  tmux.Await("q quit");
  EXPECT_THAT(tmux.Press({"3"}, "┌ SMs"), Not(HasSubstr("┌ DRAM")));
  tmux.Resize(170, 50);
  const std::string wide = tmux.Await("┌ DRAM");
  EXPECT_THAT(LineWith(wide, "┌ DRAM"), HasSubstr("┌ L1/TEX"));
  EXPECT_THAT(std::string(Split(wide, '\n')[49]), HasSubstr("q quit"));
  tmux.Resize(20, 5);
  tmux.Await("Needs 40x10");
  tmux.Run({"send-keys", "4", "End", "Enter", "q", "3"});
  tmux.Resize(50, 12);
  EXPECT_THAT(tmux.Await("all kernels"), AllOf(HasSubstr("┌ SMs"), Not(HasSubstr("fma_loop"))));
  tmux.Press({"Tab"}, "fma_loop");
}

TEST_F(TerminalUi, KeepsAwkwardKernelNamesAsTextInTheirPlace) {
  const TempFolder folder;
  std::vector<std::string> names{"clear\x1b[2J\x1b]0;title\a", "%s%n",
                                 "行列積行列積行列積行列積行列積", "bad\377\376bytes",
                                 "long_" + std::string(20'000, 'x')};
  for (int i = 0; i < 500; ++i) names.push_back(Format("kernel_{}", i));
  const Tmux tmux({"-p", WriteTrace(folder, names)});
  const std::string screen = tmux.Await("505 kernels");
  EXPECT_THAT(screen, AllOf(HasSubstr("%s%n"), HasSubstr("行列積"), HasSubstr("long_xx")));
  EXPECT_THAT(LineWith(screen, "2 行列積"), HasSubstr("% │"));
  tmux.Press({"Down"}, "clear?[2J?]0;title?");
  EXPECT_THAT(tmux.Run({"display-message", "-p", "#{pane_title}"}), Not(HasSubstr("title")));
  tmux.Press({"Down", "Down", "Down"}, "bad??bytes");
  tmux.Press({"Down"}, "1 launch, median 501 us");
  tmux.Press({"End"}, "1 launch, median 1.00 us");
  EXPECT_THAT(tmux.Press({"f", "NEL_25 7", "Enter"}, "1 launch, median 243 us"),
              Not(HasSubstr("kernel_258")));
  tmux.Press({"f", "nothing"}, "None matches");
}

TEST_F(TerminalUi, DrawsInAsciiOutsideAUtf8Locale) {
  const Tmux tmux({"-p", Example("tour")}, "export LC_ALL=C");
  tmux.Await("q quit");
  for (const auto& [key, text] : {std::pair("3", "+ SMs ---"), std::pair("4", "@ DRAM")}) {
    const std::string screen = tmux.Press({key}, text);
    EXPECT_EQ(DisplayWidth(screen), screen.size()) << screen;
    EXPECT_EQ(std::ranges::count(screen, '?'), 1) << screen;  // The key for help.
  }
}

TEST_F(TerminalUi, ColoursLoadsUnlessAskedNotTo) {
  for (const bool is_wanted : {true, false}) {
    const Tmux tmux({"-p", Example("tour")}, is_wanted ? "" : "export NO_COLOR=1");
    tmux.Await("q quit");
    const std::string screen = tmux.Run({"capture-pane", "-p", "-e"});
    EXPECT_EQ(screen.find("31m~93% FP32") != std::string::npos, is_wanted);
    EXPECT_EQ(screen.find("33m~89% DRAM") != std::string::npos, is_wanted);
  }
}

TEST_F(TerminalUi, RestoresTheTerminalOnQuitting) {
  for (const auto& [key, status] : {std::pair("q", 0), std::pair("C-c", 128 + SIGINT)}) {
    const Tmux tmux({"-p", Synthetic()});
    tmux.Await("q quit");
    EXPECT_EQ(tmux.Run({"display-message", "-p", "#{alternate_on} #{cursor_flag}"}), "1 0\n");
    tmux.Run({"send-keys", key});
    EXPECT_EQ(tmux.Status(), status);
    EXPECT_TRUE(tmux.IsRestored()) << key;
  }
}

TEST_F(TerminalUi, RestoresTheTerminalBeforeASignalEndsIt) {
  for (const int signal : {SIGTERM, SIGHUP, SIGQUIT}) {
    const Tmux tmux({"-p", Synthetic()}, "ulimit -c 0");
    tmux.Await("q quit");
    tmux.Signal(signal);
    EXPECT_EQ(tmux.Status(), 128 + signal);
    EXPECT_TRUE(tmux.IsRestored()) << signal;
  }
}

TEST_F(TerminalUi, EndsWhenTheTerminalGoesAwayThoughHangUpsAreIgnored) {
  const Tmux tmux({"-p", Synthetic()}, "trap '' HUP");
  tmux.Await("q quit");
  tmux.Run({"kill-server"});
  EXPECT_EQ(tmux.Status(), 0);
}

TEST_F(TerminalUi, NamesATerminalTypeThatWillNotDo) {
  for (const auto& [type, cause] :
       {std::pair("dumb", "cannot move its cursor"), std::pair("no-such", "is unknown")}) {
    const Tmux tmux({"-p", Synthetic()}, Format("export TERM={}", type));
    EXPECT_EQ(tmux.Status(), 1);
    tmux.Await(Format("'{}' {}", type, cause));
  }
}

TEST(TerminalUiOptions, RefusesAPipeAndAnOutputFile) {
  const Outcome piped = RunRidge({"analyze", "--tui", "-p", Synthetic()});
  EXPECT_EQ(piped.status, 1);
  EXPECT_EQ(piped.out, "");
  EXPECT_THAT(piped.err, HasSubstr("--tui needs a terminal"));
  EXPECT_EQ(RunRidge({"analyze", "--tui", "-p", Synthetic(), "--output-format", "json"}).status, 2);
}

}  // namespace
}  // namespace ridge::test
