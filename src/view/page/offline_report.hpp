#pragma once

#include <string>
#include <vector>

#include "view/page/documents.hpp"

namespace ridge {

// A report, and what it was made from: the file needs it in every normalisation.
struct OfflineRequest {
  const Catalog& catalog;
  const Report& report;
  const std::vector<ReportInput>& inputs;
  MetricOptions options;
  size_t top_count = kDefaultTopCount;
  Privacy privacy = Privacy::kShared;
  std::vector<std::filesystem::path> source_folders;  // Where source files have moved to.
};

// The page with every document that it can ask for, short of a change of filters.
std::string OfflineReport(const OfflineRequest& request);

}  // namespace ridge
