#pragma once

#include <filesystem>

#include "base/privacy.hpp"
#include "store/workload/workload.hpp"

// A whole workload of any origin in one file, as `ridge merge` leaves it. Its events, if it has
// any, are in a folder beside it.
namespace ridge::native {

void WriteAssembledFile(const Workload& workload, const std::filesystem::path& path);

// Leaves `name` and `source` empty. Throws Error unless the file is whole and consistent; a
// timeline that is not gets a note.
Workload ReadAssembledFile(const std::filesystem::path& path, Privacy privacy);

}  // namespace ridge::native
