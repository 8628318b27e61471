#include "import/ncu/ncu_metrics.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <re2/re2.h>

#include "base/text.hpp"
#include "import/csv/numbers.hpp"

namespace ridge {
namespace {

struct Label {
  std::string_view text;
  std::string_view metric;
};

constexpr auto kLabels = std::to_array<Label>({
    // Speed of light, with the labels of older versions too.
    {"Duration", "gpu__time_duration.sum"},
    {"Elapsed Cycles", "gpc__cycles_elapsed.max"},
    {"SM Frequency", "gpc__cycles_elapsed.avg.per_second"},
    {"DRAM Frequency", "dram__cycles_elapsed.avg.per_second"},
    {"SM Active Cycles", "sm__cycles_active.avg"},
    {"Compute (SM) Throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Compute (SM) [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL SM", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SM [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory Throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory [%]", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL Memory", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"DRAM Throughput", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL DRAM", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"L1/TEX Cache Throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"SOL L1/TEX Cache", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"SOL TEX", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"L2 Cache Throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL L2 Cache", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL L2", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL FB", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory Frequency", "dram__cycles_elapsed.avg.per_second"},
    // The roofline.
    {"DRAM Bandwidth", "dram__bytes.sum.per_second"},
    // Compute and memory workloads.
    {"Executed Ipc Active", "sm__inst_executed.avg.per_cycle_active"},
    {"Executed Ipc Elapsed", "sm__inst_executed.avg.per_cycle_elapsed"},
    {"Issued Ipc Active", "sm__inst_issued.avg.per_cycle_active"},
    {"Mem Busy", "gpu__compute_memory_access_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Max Bandwidth", "gpu__compute_memory_request_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Mem Pipes Busy", "sm__memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct"},
    {"L1 Hit Rate", "l1tex__t_sector_hit_rate.pct"},
    {"L2 Hit Rate", "lts__t_sector_hit_rate.pct"},
    {"Average SM Active Cycles", "sm__cycles_active.avg"},
    {"Average SMSP Active Cycles", "smsp__cycles_active.avg"},
    {"Total SM Elapsed Cycles", "sm__cycles_elapsed.sum"},
    // Schedulers, warps and instructions.
    {"One or More Eligible", "smsp__issue_active.avg.pct_of_peak_sustained_active"},
    {"Issued Warp Per Scheduler", "smsp__issue_active.avg.per_cycle_active"},
    {"Active Warps Per Scheduler", "smsp__warps_active.avg.per_cycle_active"},
    {"Eligible Warps Per Scheduler", "smsp__warps_eligible.avg.per_cycle_active"},
    {"Warp Cycles Per Issued Instruction", "smsp__average_warp_latency_per_inst_issued.ratio"},
    {"Warp Cycles Per Executed Instruction", "smsp__average_warps_active_per_inst_executed.ratio"},
    {"Avg. Active Threads Per Warp", "smsp__thread_inst_executed_per_inst_executed.ratio"},
    {"Avg. Not Predicated Off Threads Per Warp",
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {"Executed Instructions", "smsp__inst_executed.sum"},
    {"Issued Instructions", "smsp__inst_issued.sum"},
    {"Selected", "smsp__average_warps_issue_stalled_selected_per_issue_active.ratio"},
    {"Branch Efficiency", "smsp__sass_average_branch_targets_threads_uniform.pct"},
    // Launch and occupancy.
    {"Achieved Occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {"Achieved Active Warps Per SM", "sm__warps_active.avg.per_cycle_active"},
    {"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct"},
    {"Block Size", "launch__block_size"},
    {"Grid Size", "launch__grid_size"},
    {"Registers Per Thread", "launch__registers_per_thread"},
    {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static"},
    {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic"},
    {"# SMs", "launch__sm_count"},
    {"Waves Per SM", "launch__waves_per_multiprocessor"},
    {"Theoretical Active Warps per SM", "sm__maximum_warps_avg_per_active_cycle"},
    {"Block Limit SM", "launch__occupancy_limit_blocks"},
    {"Block Limit Registers", "launch__occupancy_limit_registers"},
    {"Block Limit Shared Mem", "launch__occupancy_limit_shared_mem"},
});

// Reports of Pascal GPUs name their metrics differently. These have a label in common with today's.
constexpr auto kPascalNames = std::to_array<Label>({
    {"gpu__time_duration", "Duration"},
    {"gpc__elapsed_cycles_max", "Elapsed Cycles"},
    {"gpc__frequency", "SM Frequency"},
    {"dram__frequency", "DRAM Frequency"},
    {"dram__bytes_per_sec", "DRAM Bandwidth"},
    {"sm__sol_pct", "SOL SM"},
    {"gpu__compute_memory_sol_pct", "SOL Memory"},
    {"fbpa__sol_pct", "SOL FB"},
    {"ltc__sol_pct", "SOL L2"},
    {"tex__sol_pct", "SOL TEX"},
    {"tex__hitrate_pct", "L1 Hit Rate"},
    {"lts__request_total_sectors_hitrate_pct", "L2 Hit Rate"},
    {"sm__active_warps_avg_per_active_cycle_pct", "Achieved Occupancy"},
    {"sm__inst_executed_avg_per_active_cycle", "Executed Ipc Active"},
    {"smsp__inst_executed_sum", "Executed Instructions"},
    {"smsp__thread_inst_executed_per_inst_executed", "Avg. Active Threads Per Warp"},
});

// The units, as the breakdowns of Speed of Light call them.
constexpr auto kBreakdownUnits =
    std::to_array<Label>({{"sm", "sm__"}, {"l1", "l1tex__"}, {"l2", "lts__"}, {"dram", "dram__"}});

std::string_view Find(std::span<const Label> labels, std::string_view text) {
  const auto label = std::ranges::find_if(
      labels, [&](const Label& known) { return EqualsIgnoringCase(known.text, text); });
  return label == labels.end() ? "" : label->metric;
}

std::string Underscored(std::string text) {
  std::ranges::replace(text, ' ', '_');
  return text;
}

std::string FromRawName(std::string name) {
  for (const std::string_view prefix : {"breakdown:", "group:", "regex:"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  // Series of samples are called "pmsampling:NAME" or "UNIT.Group.NAME".
  if (name.find_first_of(": ") != std::string::npos || name.find('.') < name.find("__")) return "";
  const std::string_view label = Find(kPascalNames, name);
  return label.empty() ? name : std::string(Find(kLabels, label));
}

// Labels that spell out their metric. `label` is in lower case.
std::string FromSpelledLabel(const std::string& label, std::string_view unit) {
  static const RE2 kBreakdown("(?:sol )?(\\w+): ([a-z0-9 ]+)");
  static const RE2 kOperations("predicated-on (\\w+) thread instructions executed per cycle");
  std::string first;
  std::string second;
  if (label.starts_with("stall ") && EqualsIgnoringCase(unit, "inst")) {
    return "smsp__average_warps_issue_stalled" + Underscored(label.substr(label.find(' '))) +
           "_per_issue_active.ratio";
  }
  if (unit == "%" && RE2::FullMatch(label, kBreakdown, &first, &second)) {
    const std::string_view prefix = Find(kBreakdownUnits, first);
    if (prefix.empty()) return "";
    return std::string(prefix) + Underscored(second) + ".avg.pct_of_peak_sustained_elapsed";
  }
  if (RE2::FullMatch(label, kOperations, &first))
    return "smsp__sass_thread_inst_executed_op_" + first + "_pred_on.sum.per_cycle_elapsed";
  return "";
}

std::optional<double> Nanoseconds(std::string_view unit) {
  if (unit == "ns" || unit == "nsecond") return 1;
  if (unit == "us" || unit == "usecond") return 1e3;
  // The micro sign in UTF-8 and in Latin-1, and the Greek letter.
  if (unit == "\u00B5s" || unit == "\xB5s" || unit == "\u03BCs") return 1e3;
  if (unit == "ms" || unit == "msecond") return 1e6;
  if (unit == "s" || unit == "second") return 1e9;
  return std::nullopt;
}

// What ncu counts, other than time.
bool IsBaseUnit(std::string_view unit) {
  static const RE2 kPattern(
      "%|b|hz|(?:byte|bit|cycle|inst|instruction|sector|request|warp|thread|block|register|wave"
      "|wavefront|cluster|sm|tpc|gpc|pass|sample|op|flop|branch|line|tag|quad|packet)(?:e?s)?|");
  return RE2::FullMatch(unit, kPattern);
}

// A Kbyte is 1,000 bytes.
double PrefixScale(std::string_view unit) {
  constexpr std::array kScales = {1e3, 1e6, 1e9, 1e12, 1e15};
  if (IsBaseUnit(unit)) return 1;
  const size_t prefix = std::string_view("kmgtp").find(unit[0]);
  return prefix < kScales.size() && unit.size() > 1 && IsBaseUnit(unit.substr(1)) ? kScales[prefix]
                                                                                  : kUnknown;
}

}  // namespace

std::string NcuMetricName(std::string_view printed, std::string_view unit,
                          std::string_view section) {
  std::string name = ToLower(printed);
  // "Label (name)". All names have an underscore.
  if (const size_t open = name.rfind(" (");
      name.ends_with(')') && name.find('_', open) != std::string::npos) {
    name = name.substr(open + 2, name.size() - open - 3);
  }
  // The Source page's totals have no unit in front, and formulas need one.
  if (name.starts_with("memory_l")) name.insert(0, "source__");
  if (name.find("__") != std::string::npos) return FromRawName(std::move(name));
  // That section gives its series the labels of other metrics.
  if (ToLower(section).starts_with("pm sampling")) return "";
  // Two sections use this label, for a percentage and for a rate.
  if (name == "memory throughput" && unit != "%") return "dram__bytes.sum.per_second";
  const std::string_view metric = Find(kLabels, name);
  return metric.empty() ? FromSpelledLabel(name, unit) : std::string(metric);
}

double NcuUnitScale(std::string_view unit) {
  const std::string lower = ToLower(unit);
  const size_t slash = lower.find('/');
  const std::string above = lower.substr(0, slash);
  const std::optional<double> time = Nanoseconds(above);
  const double scale = time ? *time : PrefixScale(above);
  if (slash == std::string::npos) return scale;
  const std::string below = lower.substr(slash + 1);
  const std::optional<double> period = Nanoseconds(below);
  return period ? scale * (1e9 / *period) : scale / PrefixScale(below);
}

bool IsNcuTimeUnit(std::string_view unit) { return Nanoseconds(ToLower(unit)).has_value(); }

std::optional<double> ParseNcuNumber(std::string_view text) {
  // ncu never prints three decimals, so a mark that could be either separates thousands.
  const bool has_comma = text.find(',') != std::string_view::npos;
  const std::optional<std::string> plain =
      PlainNumber(text, has_comma ? DecimalMark::kPoint : DecimalMark::kComma);
  return plain ? ParseNumber(*plain) : std::nullopt;
}

double NcuExtent(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> sizes = Split(text, ',');
  double product = sizes.size() == 1 || sizes.size() == 3 ? 1 : kUnknown;
  for (const std::string_view size : sizes) product *= ParseNumber(size).value_or(kUnknown);
  return product > 0 ? product : kUnknown;
}

QuotedMetrics NcuMetricsInAdvice(std::string_view advice) {
  static const RE2 kExcess(
      R"((uncoalesced (global|shared) accesses resulting in a total of (\d+) excessive \w+ )"
      R"(\(\d+% of the total (\d+) \w+\)))");
  static const RE2 kBarrier(
      R"((spends ([\d.]+) cycles being stalled waiting for sibling warps at a CTA barrier))");
  QuotedMetrics quoted;
  std::string space;
  double part = 0;
  double total = 0;
  if (RE2::PartialMatch(advice, kExcess, &quoted.sentence, &space, &part, &total) && part < total) {
    const bool is_global = space == "global";
    quoted.values.emplace_back(is_global ? "source__memory_l2_theoretical_sectors_global"
                                         : "source__memory_l1_wavefronts_shared",
                               total);
    quoted.values.emplace_back(is_global ? "source__memory_l2_theoretical_sectors_global_ideal"
                                         : "source__memory_l1_wavefronts_shared_ideal",
                               total - part);
  } else if (RE2::PartialMatch(advice, kBarrier, &quoted.sentence, &part)) {
    quoted.values.emplace_back("smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio",
                               part);
  }
  return quoted;
}

}  // namespace ridge
