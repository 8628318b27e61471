#include "collect/plan/planner.hpp"

#include <map>
#include <set>
#include <span>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::collect {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each unit, named by a counter's first letter, has three slots.
size_t CountRuns(const Counters& counters) {
  std::map<char, size_t> used;
  size_t runs = 1;
  for (const std::string& counter : counters) {
    if (counter == "bogus") return 0;
    used[counter[0]] += counter == "long" ? 4 : 1;
    runs = std::max(runs, (used[counter[0]] + 2) / 3);
  }
  return runs;
}

const PassRules kRules{CountRuns, {{"sentinel"}}, {}};

TEST(Planner, KeepsGroupsTogetherWhereTheyFit) {
  const Planned planned = PlanPasses(
      {{{"a1", "a2"}, true}, {{"long", "bogus"}}, {{"a3", "a4"}}, {{"b1"}}, {{"a5"}}}, kRules);
  ASSERT_EQ(planned.plan.passes.size(), 3U);
  EXPECT_THAT(planned.plan.passes[0].counters, ElementsAre("sentinel", "a1", "a2", "b1", "a5"));
  EXPECT_THAT(planned.plan.passes[1].counters, ElementsAre("sentinel", "a3", "a4"));
  EXPECT_THAT(planned.plan.passes[2].counters, ElementsAre("long"));
  EXPECT_EQ(planned.plan.passes[2].extra_runs, 1U);
  EXPECT_EQ(planned.plan.summary_passes, 1U);
  EXPECT_THAT(planned.unknown, ElementsAre("bogus"));
}

TEST(Planner, PlacesEveryCounterInAPassThatFits) {
  EXPECT_TRUE(rc::check([](const std::vector<std::vector<uint8_t>>& numbers) {
    std::vector<CounterGroup> groups;
    std::set<std::string> unplaced;
    for (const std::vector<uint8_t>& some : numbers) {
      if (groups.size() == 20) break;
      Counters& counters = groups.emplace_back().counters;
      for (const uint8_t n : std::span(some).first(some.size() % 6)) {
        counters.push_back(Format("{}__{}", "abs"[n % 3], n % 30));
      }
      unplaced.insert(counters.begin(), counters.end());
    }
    for (const record::Pass& pass : PlanPasses(groups, kRules).plan.passes) {
      RC_ASSERT(CountRuns(pass.counters) == 1U);
      RC_ASSERT(pass.counters.front() == "sentinel");
      for (const std::string& counter : pass.counters) unplaced.erase(counter);
    }
    RC_ASSERT(unplaced.empty());
  }));
}

// With the real CUPTI, whose host side needs no GPU.
std::vector<std::string> ListingOf(const std::string& arch, std::vector<std::string> options) {
  const test::TempFolder cache;
  options.insert(options.begin(),
                 {"env", "XDG_CACHE_HOME=" + cache.Path().string(), test::BuildPath("ridge"),
                  "profile", "--dry-run", "--arch", arch});
  const test::Outcome outcome = test::RunProgram(options);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<std::string_view> lines = Split(Trim(outcome.out), '\n');
  return {lines.begin() + 1, lines.end()};
}

bool IsOfTimer(const std::string& line) { return line.starts_with("# On"); }

std::vector<std::string> PlanOnChip(const std::string& arch, std::vector<std::string> options) {
  std::vector<std::string> lines = ListingOf(arch, std::move(options));
  std::erase_if(lines, IsOfTimer);
  return lines;
}

class PlanOfChip : public testing::TestWithParam<std::string> {};

TEST_P(PlanOfChip, HasThreePassesForTheTimerAndCountsOnlyWhatThoseLack) {
  const std::string& arch = GetParam();
  std::vector<std::string> timer, focus;
  for (const std::string& line : ListingOf(arch, {})) {
    if (IsOfTimer(line)) timer.push_back(line);
    if (line.ends_with("# for the top kernels")) focus.push_back(line);
  }
  ASSERT_EQ(timer.size(), 3);
  // NVIDIA documents only the system clock as a trigger for the A100.
  EXPECT_THAT(timer,
              testing::Each(testing::StartsWith(
                  (arch == "sm_80" ? "# On a timer that counts cycles:" : "# On the timer:") +
                  std::string(" sm__cycles_active.avg.pct_of_peak_sustained_elapsed "
                              "sm__cycles_elapsed.sum"))));
  for (const char* counter : {" smsp__inst_executed.sum", " sm__pipe_tensor_cycles_active.",
                              " sm__inst_executed_pipe_lsu.", " lts__t_sectors.sum"}) {
    EXPECT_THAT(timer[0], HasSubstr(counter));
  }
  const bool is_integrated = arch == "sm_87" || arch == "sm_110" || arch == "sm_121";
  const std::string counted = Join(focus, " ");
  EXPECT_THAT(is_integrated ? counted : timer[0],
              HasSubstr(is_integrated ? "op_read_lookup_miss" : "dram__bytes_"));
  EXPECT_THAT(counted, testing::Not(HasSubstr("dram__")));
  for (const char* counter : {"op_ffma_pred_on", "src_bf16", "lts__t_sectors_lookup_hit"})
    EXPECT_THAT(counted, HasSubstr(counter));
  EXPECT_LE(focus.size(), 15);
}

TEST_P(PlanOfChip, HasOnePassOfPatchedCode) {
  EXPECT_THAT(ListingOf(GetParam(), {}), testing::Contains(HasSubstr("_sass_")).Times(1));
}

INSTANTIATE_TEST_SUITE_P(Chips, PlanOfChip,
                         testing::Values("sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_100",
                                         "sm_103", "sm_110", "sm_120", "sm_121"),
                         [](const auto& each) { return each.param; });

TEST(PlannerWithCupti, LeavesNothingToCountInAPassiveProfile) {
  EXPECT_THAT(PlanOnChip("sm_90", {"--passive"}), testing::IsEmpty());
  EXPECT_EQ(ListingOf("sm_90", {"--passive"}).size(), 3);
  EXPECT_THAT(ListingOf("sm_90", {"--no-counters"}), testing::IsEmpty());
}

TEST(PlannerWithCupti, FitsTheCatalogOfEachChipIntoSinglePasses) {
  for (const char* arch : {"sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"}) {
    const std::vector<std::string> passes = PlanOnChip(arch, {"--counting-budget", "30"});
    EXPECT_LE(passes.size(), 40U) << arch;
    EXPECT_THAT(passes.at(0), HasSubstr("smsp__inst_executed.sum"));
    EXPECT_THAT(passes.at(0), HasSubstr("for the summary"));
    EXPECT_THAT(passes.at(5), testing::Not(HasSubstr("for the summary"))) << arch;
    for (const std::string& pass : passes) {
      EXPECT_THAT(pass, testing::Not(testing::ContainsRegex("by replay only|Not on this chip")))
          << arch;
      // A time must never come from patched code.
      EXPECT_NE(pass.find("_sass_") == pass.npos, pass.find("gpu__time_duration") == pass.npos)
          << pass;
    }
  }
}

// Only the scripted CUPTI has this counter.
TEST(PlannerWithCupti, TakesThatOfTheProgramsEnvironmentBeforeALaterOne) {
  const test::TempFolder folder;
  const std::filesystem::path wheel =
      folder.Path() / "lib/python3.12/site-packages/nvidia/cuda_cupti/lib";
  std::filesystem::create_directories(wheel);
  std::filesystem::create_directory(folder.Path() / "bin");
  std::filesystem::copy(test::BuildPath("tests/scripted_gpu/libcuda.so.1"),
                        wheel / "libcupti.so.12");
  std::filesystem::create_symlink("/bin/sh", folder.Path() / "bin/python");
  EXPECT_THAT(PlanOnChip("sm_90", {"--counters", folder.Write("counters", "made__up.sum\n"), "--",
                                   folder.Path() / "bin/python"}),
              ElementsAre(HasSubstr("made__up.sum")));
}

TEST(PlannerWithCupti, TakesAnyListOfCounters) {
  const test::TempFolder folder;
  const std::string file = folder.Write("counters",
                                        "sm__ops_path_tensor_src_fp16.sum dram__bytes_read.sum\n"
                                        "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum\n"
                                        "sm__ops_path_tensor_src_bf16_dst_fp32.sum\n");
  EXPECT_THAT(
      PlanOnChip("sm_90", {"--counters", file}),
      ElementsAre(
          "gpu__time_duration.sum smsp__inst_executed.sum dram__bytes_read.sum",
          "smsp__sass_inst_executed.sum smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
          "gpu__time_duration.sum sm__ops_path_tensor_src_bf16_dst_fp32.sum",
          "sm__ops_path_tensor_src_fp16.sum  # 2 runs, by replay only"));
}

}  // namespace
}  // namespace ridge::collect
