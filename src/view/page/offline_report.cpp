#include "view/page/offline_report.hpp"

#include <array>
#include <future>
#include <set>
#include <utility>

#include <malloc.h>

#include "analysis/kernels/excerpt.hpp"
#include "base/json_writer.hpp"
#include "store/timeline/dispatch_timeline.hpp"
#include "view/export/timeline_index.hpp"
#include "view/page/html.hpp"

namespace ridge {
namespace {

constexpr size_t kMostDispatches = 10'000;
constexpr size_t kMostInstructions = 40'000;
constexpr size_t kMostTimelineBytes = 1'500'000;  // Before compression, which leaves about a third.

// Those of the tables, of the limits and of the findings.
std::vector<page::WantedMetric> ShownMetrics(const Catalog& catalog, const Analysis& analysis) {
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
  std::vector<page::WantedMetric> metrics;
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

using ByNormalization = std::array<std::string, kNormalizationNames.size()>;

struct Documents {
  std::vector<std::pair<std::string_view, std::string>> plain;  // Each with its key.
  ByNormalization metrics;
  ByNormalization comparison;
};

Documents PlainDocuments(const OfflineRequest& request, size_t index) {
  const Catalog& catalog = request.catalog;
  const Analysis& analysis = request.report.workloads[index];
  SourceText source(request.source_folders);
  Documents documents;
  const auto add = [&](std::string_view key, std::string json) {
    documents.plain.emplace_back(key, std::move(json));
  };
  add("outline", page::OutlineJson(catalog, analysis));
  add("overview", page::OverviewJson(analysis, request.privacy));
  add("dispatches", page::DispatchesJson(analysis, 0, kMostDispatches));
  add("inputs", page::InputsJson(catalog, analysis, ShownMetrics(catalog, analysis)));
  add("roofline", page::RooflineJson(request.report, index));
  add("code", page::KernelCodeJson(catalog, analysis, request.privacy, source, kMostInstructions));
  return documents;
}

// After the first normalisation, which is per kernel, only the tables that differ are kept.
void AddNormalizedDocuments(const OfflineRequest& request, std::vector<Documents>& documents) {
  Report& report = request.report;
  std::vector<Layout> unnormalized;
  for (size_t which = 0; which < kNormalizationNames.size(); ++which) {
    MetricOptions options = request.options;
    options.normalization = Normalization(which);
    const bool is_new =
        std::exchange(report.normalization, options.normalization) != options.normalization;
    for (size_t i = 0; i < documents.size(); ++i) {
      Analysis& analysis = report.workloads[i];
      if (is_new && !analysis.layout.tables.empty()) AddTables(request.catalog, options, analysis);
      if (which == 0) unnormalized.push_back(analysis.layout);
      documents[i].metrics[which] =
          page::MetricsJson(analysis, which > 0 ? &unnormalized[i] : nullptr);
      if (i > 0)
        documents[i].comparison[which] = page::ComparisonJson(report, i, /*with_instances=*/false);
    }
  }
}

void WriteByNormalization(const ByNormalization& documents, JsonWriter& json) {
  json.Object([&] {
    for (size_t i = 0; i < documents.size(); ++i)
      json.Key(kNormalizationNames[i]).Verbatim(documents[i]);
  });
}

// Left to itself, glibc keeps freed blocks of up to 32 MiB for each thread. For a long profile
// that comes to 50 MiB.
void ReturnLargeBlocks() {
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

std::vector<std::string> TimelinesOf(
    const std::vector<std::shared_ptr<const Workload>>& workloads) {
  std::vector<std::string> snapshots;
  for (const auto& workload : workloads) {
    const TimelineIndex index([&] { return timeline::TimelineOf(workload); });
    snapshots.push_back(index.Snapshot(kMostTimelineBytes));
  }
  return snapshots;
}

}  // namespace

std::string OfflineReport(const OfflineRequest& request) {
  ReturnLargeBlocks();
  std::vector<Analysis>& analyses = request.report.workloads;
  std::vector<std::shared_ptr<const Workload>> workloads(analyses.size());
  std::ranges::transform(analyses, workloads.begin(), &Analysis::workload);
  // Indexing takes about as long as all the rest.
  std::future<std::vector<std::string>> indexing =
      std::async(std::launch::async, TimelinesOf, workloads);

  std::vector<Documents> documents;
  for (size_t i = 0; i < analyses.size(); ++i) {
    AddExcerpt(request.catalog, request.options, kMostDispatches, request.top_count, analyses[i]);
    documents.push_back(PlainDocuments(request, i));
  }
  AddNormalizedDocuments(request, documents);
  const std::vector<std::string> timelines = indexing.get();

  JsonWriter json;
  json.Object([&] {
    json.Member("normalization", Name(request.options.normalization));
    json.Key("workloads").Objects(documents, [&](const Documents& own) {
      const size_t index = &own - documents.data();
      for (const auto& [key, document] : own.plain) json.Key(key).Verbatim(document);
      json.Key("timeline").Verbatim(timelines[index]);
      WriteByNormalization(own.metrics, json.Key("metrics"));
      if (index > 0) WriteByNormalization(own.comparison, json.Key("comparison"));
    });
  });
  return PageHtml(json.Take());
}

}  // namespace ridge
