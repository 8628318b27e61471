#pragma once

#include <filesystem>

// Tells what Ridge puts into a workload folder from what others may have added.
namespace ridge::native {

// Whether Ridge makes an entry of this name at the top of a workload.
bool IsOwnTopEntry(const std::filesystem::directory_entry& entry);

// Throws Error if deleting `folder` would delete anything that Ridge did not put there.
void CheckHoldsOnlyOwnFiles(const std::filesystem::path& folder);

// Whether it is a workload, with nothing added.
bool IsNothingButWorkload(const std::filesystem::path& folder);

}  // namespace ridge::native
