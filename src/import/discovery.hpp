#pragma once

#include <filesystem>
#include <vector>

#include "import/recording.hpp"

namespace ridge {

// The recordings at or below `path`, in natural order. Throws Error if there is none.
std::vector<Recording> FindRecordings(const std::filesystem::path& path);

}  // namespace ridge
