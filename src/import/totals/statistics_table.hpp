#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "store/workload/workload.hpp"

// The CSV tables of `nsys stats`, `rocprofv3 --stats` and `rocprof --stats`.
namespace ridge {

// Whether one of the file's tables has kernels' totals.
bool HasKernelStatistics(const std::filesystem::path& path);
Workload ReadKernelStatistics(const std::filesystem::path& path);

// For any other table of these tools, a sentence that names it and the file to give.
std::optional<std::string> WhichOtherStatistics(const std::filesystem::path& path);

}  // namespace ridge
