#pragma once

#include <cstdint>
#include <filesystem>

#include "store/native/recorded_run.hpp"

namespace ridge::native {

// Adds what a guest's file says to the run, a chunk at a time. The first `traced` dispatches of the
// run came from its events, and are sorted by launch. If some are this guest's, its records
// complete them. Otherwise each record is a whole launch, as in version 1, and is appended.
// Returns the file's contents without the launches.
record::ProcessLog ReadProcessFile(const std::filesystem::path& file, size_t traced,
                                   RecordedRun& recorded);

}  // namespace ridge::native
