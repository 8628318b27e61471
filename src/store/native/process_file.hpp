#pragma once

#include <cstdint>
#include <filesystem>

#include "store/native/recorded_run.hpp"

namespace ridge::native {

// Stands in `RecordedRun::numbers` until the launch's record has been read.
inline constexpr uint64_t kNoRecord = ~uint64_t{0};

// Adds what a guest's file says to the run, a chunk at a time. The first `traced` dispatches of the
// run came from its events, and are sorted by launch. Records complete them, and whole launches
// without an event are appended. Returns the file's contents without the launches.
record::ProcessLog ReadProcessFile(const std::filesystem::path& file, size_t traced,
                                   RecordedRun& recorded);

}  // namespace ridge::native
