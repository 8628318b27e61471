#pragma once

#include <filesystem>

#include "store/workload/workload.hpp"

// The database that `rocprof-compute analyze --output-format db` writes. It has each launch's time
// and the GPU, but of the counters only what that tool worked out from them.
namespace ridge {

bool IsAnalysisDatabase(const std::filesystem::path& path);
Workload ReadAnalysisDatabase(const std::filesystem::path& path);

}  // namespace ridge
