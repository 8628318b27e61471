#include "view/page/offline_report.hpp"

#include <set>

#include "base/json_writer.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "view/export/timeline_index.hpp"
#include "view/page/html.hpp"
#include "view/text/code/source_text.hpp"

namespace ridge {
namespace {

constexpr size_t kMostDispatches = 10'000;
constexpr size_t kMostInstructions = 40'000;
constexpr size_t kMostTimelineBytes = 1'500'000;  // Before compression, which leaves about a third.

// The report in each normalisation, in the order of the enum.
using Reports = std::vector<Report>;

Reports InEveryNormalization(const OfflineRequest& request) {
  Reports reports;
  MetricOptions options = request.options;
  for (size_t i = 0; i < kNormalizationNames.size(); ++i) {
    options.normalization = Normalization(i);
    options.is_instant = i > 0;  // Findings are taken from the first.
    reports.push_back(
        options.normalization == request.report.normalization
            ? request.report
            : MakeReport(request.catalog, request.inputs, options, request.top_count));
  }
  return reports;
}

// Those of the tables, of the limits and of the findings.
std::vector<WantedMetric> ShownMetrics(const Catalog& catalog, const Analysis& analysis) {
  std::set<std::pair<std::string, int>> shown;
  for (const TableLayout& table : analysis.layout.tables) {
    for (const Entry& entry : table.entries) shown.emplace(entry.name, entry.instance);
  }
  for (const LimitDefinition& limit : catalog.limits) {
    shown.emplace(limit.metric, Formula::kAllInstances);
  }
  for (const Finding& finding : analysis.findings.value_or(std::vector<Finding>())) {
    for (const Evidence& each : finding.evidence)
      shown.emplace(each.metric, Formula::kAllInstances);
  }

  const Lineage lineage = catalog.LineageOf(analysis.device);
  std::vector<WantedMetric> metrics;
  for (const auto& [name, instance] : shown) {
    const auto metric = catalog.metrics.find(name);
    if (metric == catalog.metrics.end() || !metric->second.formula.For(lineage)) continue;
    const bool is_count = metric->second.normalize.Or(lineage, false);
    for (size_t i = 0; i < (is_count ? kNormalizationNames.size() : 1); ++i) {
      metrics.push_back({name, instance, Normalization(i)});
    }
  }
  return metrics;
}

template <typename MakeJson>
void WriteByNormalization(const Reports& reports, JsonWriter& json, MakeJson make_json) {
  json.Object([&] {
    for (const Report& report : reports)
      json.Key(Name(report.normalization)).Verbatim(make_json(report));
  });
}

void WriteWorkload(const OfflineRequest& request, const Reports& reports, size_t index,
                   JsonWriter& json) {
  const Report& plain = reports.front();
  const Analysis& analysis = plain.workloads[index];
  json.Key("outline").Verbatim(OutlineJson(request.catalog, analysis));
  json.Key("overview").Verbatim(OverviewJson(analysis, request.privacy));
  json.Key("dispatches")
      .Verbatim(DispatchesJson(*analysis.workload, analysis.dispatches, 0, kMostDispatches));
  WriteByNormalization(reports, json.Key("metrics"), [&](const Report& report) {
    return MetricsJson(report.workloads[index], &report == &plain ? nullptr : &analysis.layout);
  });
  json.Key("inputs").Verbatim(
      InputsJson(request.catalog, analysis, ShownMetrics(request.catalog, analysis)));
  json.Key("roofline").Verbatim(RooflineJson(plain, index));
  SourceText source(request.source_folders);
  json.Key("code").Verbatim(
      KernelCodeJson(request.catalog, analysis, request.privacy, source, kMostInstructions));
  const TimelineIndex timeline([&] { return timeline::TimelineOf(analysis.workload); });
  json.Key("timeline").Verbatim(timeline.Snapshot(kMostTimelineBytes));
  if (index == 0) return;
  WriteByNormalization(reports, json.Key("comparison"), [&](const Report& report) {
    return ComparisonJson(report, index, /*with_instances=*/false);
  });
}

}  // namespace

std::string OfflineReport(const OfflineRequest& request) {
  const Reports reports = InEveryNormalization(request);
  JsonWriter json;
  json.Object([&] {
    json.Member("normalization", Name(request.report.normalization));
    size_t index = 0;
    json.Key("workloads").Objects(request.report.workloads, [&](const Analysis&) {
      WriteWorkload(request, reports, index++, json);
    });
  });
  return PageHtml(json.Take());
}

}  // namespace ridge
