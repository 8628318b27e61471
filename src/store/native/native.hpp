#pragma once

#include <filesystem>

#include "store/import_options.hpp"
#include "store/workload/workload.hpp"

// Ridge's own workload folders. See docs/workload-format.md.
namespace ridge {

bool IsNativeWorkload(const std::filesystem::path& folder);

// Files that are cut off or corrupt give what is sound in them, with a note. Throws Error if
// nothing is, or the format is too new.
Workload ImportNativeWorkload(const std::filesystem::path& folder,
                              const ImportOptions& options = {});

// Stores any workload whole. `folder` is made, and must not hold a workload yet.
void WriteNativeWorkload(const Workload& workload, const std::filesystem::path& folder);

}  // namespace ridge
