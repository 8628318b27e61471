#include "export/metric_columns.hpp"

#include <numeric>
#include <set>

#include "analysis/channels.hpp"
#include "base/format.hpp"
#include "metrics/column_arithmetic.hpp"
#include "metrics/compiler.hpp"
#include "metrics/frame.hpp"
#include "metrics/layout.hpp"

namespace ridge {

std::vector<MetricColumn> EvaluatePerDispatch(const Catalog& catalog, const Workload& workload,
                                              const MetricChoice& choice) {
  const Device& device = workload.DeviceOf(workload.dispatches.front().gpu_id);
  const CounterIndex counters(workload);
  LayoutOptions wanted{choice.block_tokens, choice.normalization, InstancesOf(device, counters)};
  if (wanted.tokens.empty()) wanted.tokens = {std::to_string(kSpeedOfLightBlock)};
  Compiler compiler(catalog, device, counters, wanted.instances.channels);
  Grouping all{std::vector<DispatchIndex>(workload.dispatches.size())};
  std::iota(all.dispatches.begin(), all.dispatches.end(), 0);
  const DispatchFrame frame(workload, counters, std::move(all));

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

}  // namespace ridge
