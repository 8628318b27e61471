#include "view/files/comparison_relations.hpp"

namespace ridge {

Table ComparisonTotalsRelation(const Report& report) {
  Table table{
      .id = "comparison_totals",
      .headings = {"workload_id", "time", "verdict", "baseline_ns", "current_ns", "repetitions",
                   "speedup", "speedup_low", "speedup_high", "overall_verdict", "time_coverage"}};
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    const Comparison& comparison = report.comparisons[i - 1];
    const auto add = [&](DecidingTime kind, const WholeTime& time,
                         const std::optional<Estimate>& estimate) {
      const Speedup& speedup = time.speedup;
      table.rows.push_back({IntegerCell(i), TextCell(kDecidingTimeNames[size_t(kind)]),
                            TextCell(Name(speedup.verdict)), NumberCell(time.baseline_ns),
                            NumberCell(time.current_ns), NumberCell(time.repetitions),
                            NumberCell(speedup.value), NumberCell(speedup.low),
                            NumberCell(speedup.high), TextCell(Name(OverallVerdict(comparison))),
                            estimate ? NumberCell(estimate->time_coverage) : Cell()});
    };
    add(DecidingTime::kGpu, comparison.total,
        Weaker(report.workloads.front().timing.estimate, report.workloads[i].timing.estimate));
    if (comparison.wall) add(DecidingTime::kWall, *comparison.wall, std::nullopt);
  }
  return table;
}

Table ComparisonAccountRelation(const Report& report) {
  Table table{.id = "comparison_account",
              .headings = {"workload_id", "reason", "baseline_kernel_id", "kernel_id", "ns"}};
  for (size_t i = 1; i < report.workloads.size(); ++i) {
    const auto id_in = [&](size_t workload, std::optional<size_t> kernel) {
      return kernel ? IntegerCell(report.workloads[workload].kernels[*kernel].row) : Cell();
    };
    for (const Difference& difference : report.comparisons[i - 1].account) {
      const auto add = [&](const KernelDifference& part) {
        table.rows.push_back({IntegerCell(i), TextCell(Name(difference.reason)),
                              id_in(0, part.baseline), id_in(i, part.current),
                              NumberCell(part.ns)});
      };
      for (const KernelDifference& kernel : difference.kernels) add(kernel);
      if (difference.kernels.empty()) add({.ns = difference.ns});
    }
  }
  return table;
}

}  // namespace ridge
