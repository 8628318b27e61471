#include "analysis/kernels/launch_metrics.hpp"

#include <cmath>
#include <set>

#include "analysis/kernels/metric_query.hpp"
#include "metrics/column_arithmetic.hpp"

namespace ridge {
namespace {

// The entries are numbered as their requests are.
std::vector<std::pair<Entry, NodeId>> AddEntries(
    const Layout& layout, const MetricOptions& options,
    const std::function<bool(const std::string&)>& wants, MetricQuery& query) {
  std::vector<std::pair<Entry, NodeId>> entries;
  std::set<std::string> seen;
  for (const TableLayout& table : layout.tables) {
    for (const Entry& entry : table.entries) {
      if (table.per || !wants(entry.name) || !seen.insert(entry.name).second) continue;
      const Compiled metric =
          query.GetCompiler().Metric(entry.name, entry.instance, options.normalization);
      if (metric.missing) continue;
      query.Add({metric});
      entries.emplace_back(entry, metric.value);
    }
  }
  return entries;
}

}  // namespace

void ForEachLaunchMetric(const Catalog& catalog, const Analysis& analysis,
                         const MetricOptions& options,
                         const std::function<bool(const std::string& name)>& wants,
                         const std::function<void(const LaunchMetric&)>& take) {
  const Workload& workload = *analysis.workload;
  if (workload.passes.empty()) return;
  MetricQuery query(catalog, analysis);
  const Layout layout = MakeLayout(catalog, catalog.LineageOf(analysis.device),
                                   {options.block_tokens, options.normalization});
  const auto entries = AddEntries(layout, options, wants, query);

  std::vector<std::vector<DispatchIndex>> classes(workload.class_count);
  if (!classes.empty()) {
    for (DispatchIndex i = 0; i < workload.dispatches.size(); ++i)
      classes[workload.dispatches[i].launch_class].push_back(i);
    query.Run(std::vector<std::span<const DispatchIndex>>(classes.begin(), classes.end()));
  }

  const Program& program = query.GetCompiler().GetProgram();
  const DispatchFrame frame(workload, query.Counters(), {analysis.dispatches});
  const auto load = [&](NodeId input) { return frame.Load(program.InputAt(input)); };
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto& [entry, node] = entries[i];
    const std::vector<NodeId> roots{node};
    const std::vector<Column> values =
        ColumnArithmetic(program, frame.Rows(), load).Evaluate(roots);
    for (size_t row = 0; row < frame.Rows(); ++row) {
      LaunchMetric metric{workload.dispatches[analysis.dispatches[row]], entry, values[0][row]};
      metric.is_estimate = !std::isfinite(metric.value) && !classes.empty();
      if (metric.is_estimate)
        metric.value = query.Result(i, metric.dispatch.launch_class)[Statistic::kAvg];
      if (std::isfinite(metric.value)) take(metric);
    }
  }
}

}  // namespace ridge
