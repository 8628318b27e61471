#include "analysis/kernels/metric_columns.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/kernels/channels.hpp"
#include "base/format.hpp"
#include "metrics/column_arithmetic.hpp"
#include "metrics/compiler.hpp"
#include "metrics/frame.hpp"
#include "metrics/layout.hpp"

namespace ridge {
namespace {

// With a value for each of `dispatches`, which ran on one kind of GPU.
std::vector<MetricColumn> Evaluate(const Catalog& catalog, const Workload& workload,
                                   const std::vector<DispatchIndex>& dispatches,
                                   const MetricChoice& choice) {
  const Device& device = workload.DeviceOf(workload.dispatches[dispatches.front()].gpu_id);
  const CounterIndex counters(workload);
  LayoutOptions wanted{choice.block_tokens, choice.normalization, InstancesOf(device, counters)};
  if (wanted.tokens.empty()) wanted.tokens = {std::to_string(kSpeedOfLightBlock)};
  Compiler compiler(catalog, device, counters, wanted.instances.channels);
  const DispatchFrame frame(workload, counters, {dispatches});

  std::vector<MetricColumn> metrics;
  std::vector<NodeId> roots;
  std::set<std::string> seen;
  for (const TableLayout& table : MakeLayout(catalog, catalog.LineageOf(device), wanted).tables) {
    for (const Entry& entry : table.entries) {
      const std::string heading =
          Format("{}{}{}", entry.name, table.per ? Format("[{}]", entry.instance) : "",
                 entry.unit.empty() ? "" : Format(" ({})", entry.unit));
      const Compiled metric = compiler.Metric(entry.name, entry.instance, choice.normalization);
      if (metric.missing || !seen.insert(heading).second) continue;
      metrics.push_back({entry.name, entry.instance, heading});
      roots.push_back(metric.value);
    }
  }
  const Program& program = compiler.GetProgram();
  const auto load = [&](NodeId input) { return frame.Load(program.InputAt(input)); };
  std::vector<Column> values = ColumnArithmetic(program, frame.Rows(), load).Evaluate(roots);
  for (size_t i = 0; i < metrics.size(); ++i) metrics[i].values = std::move(values[i]);
  return metrics;
}

}  // namespace

std::vector<std::vector<DispatchIndex>> DispatchesByKindOfGpu(const Workload& workload) {
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  std::vector<std::vector<DispatchIndex>> kinds;
  for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i) {
    const Device& device = workload.DeviceOf(workload.dispatches[i].gpu_id);
    const auto [place, is_new] = places.try_emplace({device.arch, device.model}, kinds.size());
    if (is_new) kinds.emplace_back();
    kinds[place->second].push_back(i);
  }
  return kinds;
}

std::vector<MetricColumn> EvaluatePerDispatch(const Catalog& catalog, const Workload& workload,
                                              const MetricChoice& choice) {
  std::vector<MetricColumn> metrics;
  for (const std::vector<DispatchIndex>& dispatches : DispatchesByKindOfGpu(workload)) {
    for (MetricColumn& part : Evaluate(catalog, workload, dispatches, choice)) {
      const std::vector<double> values = std::move(part.values);
      auto column = std::ranges::find(metrics, part.heading, &MetricColumn::heading);
      if (column == metrics.end()) {
        part.values.assign(workload.dispatches.size(), kUnknown);
        column = metrics.insert(column, std::move(part));
      }
      for (size_t i = 0; i < values.size(); ++i) column->values[dispatches[i]] = values[i];
    }
  }
  return metrics;
}

}  // namespace ridge
