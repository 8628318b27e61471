#include "analysis/kernels/metric_columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/kernels/metric_query.hpp"
#include "base/format.hpp"
#include "metrics/column_arithmetic.hpp"

namespace ridge {
namespace {

// With a value for each row of `frame`.
std::vector<Column> ColumnsOf(std::span<const NodeId> roots, const DispatchFrame& frame,
                              MetricQuery& query) {
  const Program& program = query.GetCompiler().GetProgram();
  const auto load = [&](NodeId input) { return frame.Load(program.InputAt(input)); };
  return ColumnArithmetic(program, frame.Rows(), load).Evaluate(roots);
}

// With a value for each of `dispatches`, which ran on one kind of GPU.
std::vector<MetricColumn> Evaluate(const Catalog& catalog, const Workload& workload,
                                   const std::vector<DispatchIndex>& dispatches,
                                   const MetricChoice& choice) {
  const Device& device = workload.DeviceOf(workload.dispatches[dispatches.front()].gpu_id);
  MetricQuery query(catalog, workload, device);
  LayoutOptions wanted{choice.block_tokens, choice.normalization,
                       InstancesOf(device, query.Counters())};
  if (wanted.tokens.empty()) wanted.tokens = {std::to_string(kSpeedOfLightBlock)};

  std::vector<MetricColumn> metrics;
  std::vector<NodeId> roots;
  std::set<std::string> seen;
  for (const TableLayout& table : MakeLayout(catalog, catalog.LineageOf(device), wanted).tables) {
    for (const Entry& entry : table.entries) {
      const std::string heading =
          Format("{}{}{}", entry.name, table.per ? Format("[{}]", entry.instance) : "",
                 entry.unit.empty() ? "" : Format(" ({})", entry.unit));
      const Compiled metric =
          query.GetCompiler().Metric(entry.name, entry.instance, choice.normalization);
      if (metric.missing || !seen.insert(heading).second) continue;
      metrics.push_back(
          {entry.name, entry.instance, heading, query.GetCompiler().ReadsTimer(metric.value)});
      roots.push_back(metric.value);
    }
  }
  std::vector<Column> values = ColumnsOf(roots, {workload, query.Counters(), {dispatches}}, query);
  for (size_t i = 0; i < metrics.size(); ++i) metrics[i].values = std::move(values[i]);
  return metrics;
}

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

  const DispatchFrame frame(workload, query.Counters(), {analysis.dispatches});
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto& [entry, node] = entries[i];
    const bool is_from_timer = query.GetCompiler().ReadsTimer(node);
    const Column values = std::move(ColumnsOf({&node, 1}, frame, query).front());
    for (size_t row = 0; row < frame.Rows(); ++row) {
      LaunchMetric metric{workload.dispatches[analysis.dispatches[row]], entry, values[row]};
      metric.is_estimate = (is_from_timer || !std::isfinite(metric.value)) && !classes.empty();
      if (metric.is_estimate)
        metric.value = query.Result(i, metric.dispatch.launch_class)[Statistic::kAvg];
      if (std::isfinite(metric.value)) take(metric);
    }
  }
}

}  // namespace ridge
