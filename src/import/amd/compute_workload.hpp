#pragma once

#include <filesystem>
#include <span>

#include "import/import.hpp"

namespace ridge {

// Whether the files of one folder are a workload of rocprof-compute or Omniperf, even a failed one.
bool IsComputeWorkload(std::span<const std::filesystem::path> files);

// `files` are all those in `folder`, in natural order.
Workload ReadComputeWorkload(const std::filesystem::path& folder,
                             std::span<const std::filesystem::path> files,
                             const ImportOptions& options);

// One wide or long table by itself: a result of rocprof v1 or v2, or one pass of a workload.
Workload ReadLoneAmdCsv(const std::filesystem::path& path, const ImportOptions& options);

}  // namespace ridge
