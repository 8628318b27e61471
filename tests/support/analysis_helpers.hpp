#pragma once

#include <string>
#include <string_view>

#include "analysis/kernels/add_metrics.hpp"
#include "base/error.hpp"
#include "metrics/catalog_files.hpp"
#include "support/workload_builder.hpp"

namespace ridge::test {

inline const Catalog& BuiltInCatalog() {
  static const Catalog kCatalog = LoadCatalog();
  return kCatalog;
}

inline Catalog CatalogFrom(std::string_view toml, Catalog base = {}) {
  const CatalogFile file{"test.toml", toml};
  AddToCatalog(base, {&file, 1}, OnRedefinition::kReplace);
  return base;
}

inline Analysis Analyze(const Catalog& catalog, const WorkloadBuilder& workload,
                        const Selection& selection = {}, const MetricOptions& options = {}) {
  Analysis analysis = AnalyzeTiming(workload.Build(), selection, 10);
  AddMetrics(catalog, options, analysis);
  return analysis;
}

// The first row that shows the metric `name`, for the whole analysis or one of its subjects.
inline const MetricValue& ValueOf(const Analysis& analysis, std::string_view name,
                                  const Subject* subject = nullptr) {
  for (size_t table = 0; table < analysis.layout.tables.size(); ++table) {
    const std::vector<Entry>& entries = analysis.layout.tables[table].entries;
    const auto entry = std::ranges::find(entries, name, &Entry::name);
    if (entry == entries.end()) continue;
    return (subject ? *subject : analysis).metrics[table][entry - entries.begin()];
  }
  throw Error("no row shows {}", name);
}

}  // namespace ridge::test
