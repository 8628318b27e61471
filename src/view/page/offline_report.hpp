#pragma once

#include <string>
#include <vector>

#include "view/page/documents.hpp"

namespace ridge {

struct OfflineRequest {
  const Catalog& catalog;
  // It is used up: its tables are worked out anew for each normalisation, and a copy would take
  // 12 bytes for each launch.
  Report& report;
  MetricOptions options;  // Those that the report was made with.
  size_t top_count = kDefaultTopCount;
  Privacy privacy = Privacy::kShared;
  std::vector<std::filesystem::path> source_folders;  // Where source files have moved to.
};

// The page with every document that it can ask for, short of a change of filters.
std::string OfflineReport(const OfflineRequest& request);

}  // namespace ridge
