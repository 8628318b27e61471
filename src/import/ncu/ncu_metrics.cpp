#include "import/ncu/ncu_metrics.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"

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
    {"SM [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory Throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory [%]", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"DRAM Throughput", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"SOL DRAM", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"L1/TEX Cache Throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active"},
    {"L2 Cache Throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    // Compute and memory workloads.
    {"Executed Ipc Active", "sm__inst_executed.avg.per_cycle_active"},
    {"Executed Ipc Elapsed", "sm__inst_executed.avg.per_cycle_elapsed"},
    {"Issued Ipc Active", "sm__inst_issued.avg.per_cycle_active"},
    {"Mem Busy", "gpu__compute_memory_access_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Max Bandwidth", "gpu__compute_memory_request_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Mem Pipes Busy", "sm__memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct"},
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
});

std::optional<double> Nanoseconds(std::string_view unit) {
  if (unit == "ns" || unit == "nsecond") return 1;
  if (unit == "us" || unit == "usecond") return 1e3;
  if (unit == "ms" || unit == "msecond") return 1e6;
  if (unit == "s" || unit == "second") return 1e9;
  return std::nullopt;
}

// A Kbyte is 1,000 bytes.
double PrefixScale(std::string_view unit) {
  constexpr std::array kScales = {1e3, 1e6, 1e9, 1e12};
  const size_t prefix =
      unit.size() > 2 ? std::string_view("KMGT").find(unit[0]) : std::string_view::npos;
  const bool is_prefixed = prefix < kScales.size() &&
                           (unit.substr(1) == "Hz" || unit.substr(1) == ToLower(unit.substr(1)));
  return is_prefixed ? kScales[prefix] : 1;
}

}  // namespace

std::string NcuMetricName(std::string_view printed, std::string_view unit) {
  if (printed.find("__") != std::string_view::npos) return ToLower(printed);
  // Two sections use this label, for a percentage and for a rate.
  if (EqualsIgnoringCase(printed, "Memory Throughput") && unit != "%")
    return "dram__bytes.sum.per_second";
  if (printed.starts_with("Stall ") && unit == "inst") {
    std::string reason = ToLower(printed.substr(printed.find(' ') + 1));
    std::ranges::replace(reason, ' ', '_');
    return "smsp__average_warps_issue_stalled_" + reason + "_per_issue_active.ratio";
  }
  const auto label = std::ranges::find_if(
      kLabels, [&](const Label& known) { return EqualsIgnoringCase(known.text, printed); });
  return label == kLabels.end() ? "" : std::string(label->metric);
}

double NcuUnitScale(std::string_view unit) {
  const size_t slash = unit.find('/');
  const std::string_view above = unit.substr(0, slash);
  const double scale = Nanoseconds(above).value_or(PrefixScale(above));
  if (slash == std::string_view::npos) return scale;
  return scale * (1e9 / Nanoseconds(unit.substr(slash + 1)).value_or(1e9));
}

}  // namespace ridge
