#pragma once

#include <filesystem>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

// Makes `folder` a wide-form workload of rocprof-compute 3.3, with measured values only. The
// workload's devices must have been completed. Returns the reasons, if any, why that tool will not
// show all that Ridge does.
std::vector<Note> WriteComputeFolder(const Workload& workload, const std::filesystem::path& folder);

// Whether the folder was written by the above, rather than recorded.
bool IsComputeExport(const std::filesystem::path& folder);

}  // namespace ridge
