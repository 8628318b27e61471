#include "tables/sql/sources.hpp"

#include <algorithm>
#include <array>

#include "analysis/kernels/launches.hpp"
#include "analysis/kernels/metric_columns.hpp"
#include "tables/relations.hpp"
#include "tables/results/results.hpp"

namespace ridge::sql {
namespace {

using tables::Scope;

// The same rows as the relation has, without the work for columns that go unread.
Source Dispatches(const tables::Relation& relation, Recordings& recordings) {
  const auto read = [&](const Touched& touched, const Hints&, const RowSink& take) {
    const Report& report = recordings.GetReport(DepthOf(touched));
    const Scope outer(report, nullptr);
    const Placing placing{.contexts = touched.contains("dispatches.context_id"),
                          .steps = touched.contains("dispatches.step")};
    for (const Analysis& analysis : report.workloads) {
      const Scope workload(analysis, &outer);
      ForEachLaunch(
          analysis,
          [&](const SelectedLaunch& launch) {
            take({launch, &workload});
          },
          placing);
    }
  };
  return {relation, read, true};
}

Source DispatchMetrics(Recordings& recordings) {
  const tables::Shape<LaunchMetric> shape{
      {"workload_id", [](const LaunchMetric&, const size_t& workload) { return workload; },
       "The workload."},
      {"dispatch_id", [](const LaunchMetric& own) { return own.dispatch.id; }, "The launch."},
      {"rank", [](const LaunchMetric& own) { return own.dispatch.rank; },
       "Its rank, as ranks may use the same ids."},
      {"name", [](const LaunchMetric& own) { return std::string_view(own.entry.name); },
       "The metric."},
      {"value", &LaunchMetric::value, "Its value for the launch."},
      {"unit", [](const LaunchMetric& own) { return std::string_view(own.entry.unit); },
       "The value's unit."},
      {"estimated", &LaunchMetric::is_estimate,
       "1 if the launch was not counted, and has the value of launches like it."}};
  const auto read = [&](const Touched& touched, const Hints& hints, const RowSink& take) {
    const Report& report = recordings.GetReport(DepthOf(touched));
    for (size_t i = 0; i < report.workloads.size(); ++i) {
      const Scope workload(i, nullptr);
      ForEachLaunchMetric(
          recordings.GetCatalog(), report.workloads[i], recordings.Metrics(),
          [&](const std::string& name) { return !hints.names || hints.names->contains(name); },
          [&](const LaunchMetric& metric) {
            take({metric, &workload});
          });
    }
  };
  return {{"dispatch_metrics", "Each metric that is known for each selected launch.",
           std::make_shared<tables::Record>(shape), "",
           "workload_id dispatch_id rank name value unit estimated"},
          read,
          true};
}

}  // namespace

Depth DepthOf(const Touched& touched) {
  const auto touches = [&](std::string_view name) { return touched.contains(name); };
  constexpr auto kOfMetrics = std::to_array<std::string_view>(
      {"metrics", "roofline_ceilings", "roofline_points", "findings", "pc_samples", "notes",
       "comparisons", "comparison_totals", "comparison_account", "changes",
       "kernels.compute_percent", "kernels.memory_percent", "kernels.limited_by",
       "kernels.compute_coverage", "kernels.memory_coverage"});
  if (std::ranges::any_of(kOfMetrics, touches)) return Depth::kMetrics;
  return touches("dispatch_metrics") ? Depth::kCounters : Depth::kTimes;
}

std::vector<Source> SourcesOf(Recordings& recordings) {
  std::vector<Source> sources;
  for (const tables::Relation& relation : tables::ReportRelations()) {
    const auto read = [&](const Touched& touched, const Hints&, const RowSink& take) {
      relation.ForEachRow({recordings.GetReport(DepthOf(touched)), nullptr}, take);
    };
    sources.push_back(relation.Name() == "dispatches" ? Dispatches(relation, recordings)
                                                      : Source{relation, read});
  }
  sources.push_back(DispatchMetrics(recordings));
  std::ranges::move(TimelineSourcesOf(recordings), std::back_inserter(sources));
  return sources;
}

}  // namespace ridge::sql
