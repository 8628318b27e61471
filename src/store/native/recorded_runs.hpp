#pragma once

#include <filesystem>
#include <vector>

#include "store/native/recorded_run.hpp"

namespace ridge::native {

// The runs of a rank, with notes on the files and runs that are lost; those about runs that are
// gone go with the first. A run that ended early has no note for that once a later one has made it
// good.
std::vector<RecordedRun> ReadRuns(const std::filesystem::path& rank_folder);

}  // namespace ridge::native
