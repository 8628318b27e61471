#pragma once

#include <filesystem>

#include "store/import_options.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Reads the one recording at or below `path`, in any format Ridge knows, and writes nothing.
// Throws Error if there is none, more than one, or nothing sound in it.
Workload ImportWorkload(const std::filesystem::path& path, const ImportOptions& options = {});

}  // namespace ridge
