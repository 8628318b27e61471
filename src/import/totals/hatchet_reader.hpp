#pragma once

#include <filesystem>

#include "store/workload/workload.hpp"

// Proton's profile: a tree of scopes or Python frames, with kernels' totals as its leaves.
namespace ridge {

bool IsHatchet(const std::filesystem::path& path);
Workload ReadHatchet(const std::filesystem::path& path);

}  // namespace ridge
