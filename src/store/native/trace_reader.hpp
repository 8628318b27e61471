#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "base/privacy.hpp"
#include "store/timeline/timeline.hpp"

namespace ridge::native {

// Whether `ridge trace` made the folder.
bool IsTrace(const std::filesystem::path& workload);

// One timeline for all ranks in these folders. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenTrace(
    std::span<const std::filesystem::path> workloads, Privacy privacy = Privacy::kShared);

// One timeline for the events in these folders, of a profile's runs or of a merged workload. It
// notes their own damage, and leaves lost files to the caller. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenRuns(std::span<const std::filesystem::path> folders,
                                                   bool has_counters, Privacy privacy);

}  // namespace ridge::native
