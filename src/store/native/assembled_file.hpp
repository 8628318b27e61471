#pragma once

#include <filesystem>

#include "store/workload/workload.hpp"

// A whole workload of any origin in one file, as `ridge merge` leaves it.
namespace ridge::native {

void WriteAssembledFile(const Workload& workload, const std::filesystem::path& path);

// Leaves `name` and `source` empty. Throws Error unless the file is whole and consistent.
Workload ReadAssembledFile(const std::filesystem::path& path);

}  // namespace ridge::native
