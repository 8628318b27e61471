#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "metrics/catalog.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

struct Selection;

struct OpenOptions {
  // Only the counters that these `-b` tokens and the summary can use are read. None: all blocks.
  std::vector<std::string> block_tokens;
  // Also read the counters that no metric uses.
  bool every_counter = false;
  bool totals_suffice = false;           // For a large job: see Workload::totals.
  std::vector<Property> corrections;     // From --specs-correction.
  bool long_trace_as_totals = false;     // Even where totals do not suffice for a job.
  const Selection* selection = nullptr;  // See ImportOptions.
  Privacy privacy = Privacy::kShared;
};

// Imports a workload and makes it fit for analysis: devices completed from the chip table, and
// suspect counters set aside.
Workload OpenWorkload(const Catalog& catalog, const std::filesystem::path& path,
                      const OpenOptions& options);

}  // namespace ridge
