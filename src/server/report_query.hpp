#pragma once

#include <string>
#include <vector>

#include "server/http.hpp"
#include "tables/report.hpp"

namespace ridge {

// One side of a report.
struct SideQuery {
  std::string workload;  // An id of the source.
  Selection selection;
};

// What `ridge analyze` would be given.
struct ReportQuery {
  std::vector<SideQuery> sides;  // The baseline, if there is one, then the current workload.
  MetricOptions options;
  size_t top_count = kDefaultTopCount;

  // Equal for queries that give the same report.
  [[nodiscard]] std::string Key() const;
};

// The parameters that ParseReportQuery reads (see docs/api.md), followed by a route's own.
std::vector<std::string> ReportParameters(const std::vector<std::string>& more = {});

// Throws UsageError for anything malformed, before a workload is opened.
ReportQuery ParseReportQuery(const Query& query);

// The parameters of the page's address that stand for `side`, each as "name=value", encoded.
std::vector<std::string> SideParameters(const SideQuery& side, bool is_baseline);

}  // namespace ridge
