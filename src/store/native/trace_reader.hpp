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

}  // namespace ridge::native
