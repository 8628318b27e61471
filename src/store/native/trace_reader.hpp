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

// One timeline for these runs of a profile. It notes their own damage, and leaves lost files to
// ReadRuns. Throws Error.
std::shared_ptr<const timeline::Timeline> OpenProfileEvents(
    std::span<const std::filesystem::path> run_folders, Privacy privacy);

}  // namespace ridge::native
