#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "store/import_options.hpp"
#include "store/workload/workload.hpp"

namespace ridge::native {

// The ranks' totals merged into a workload with `totals` set. Empty if the ranks ran on different
// kinds of GPU, which totals cannot keep apart, or none recorded a launch.
std::optional<Workload> MergeRankTotals(std::span<const std::filesystem::path> rank_folders,
                                        const ImportOptions& options);

}  // namespace ridge::native
