#pragma once

#include <cstddef>
#include <filesystem>

#include "store/timeline/event_filter.hpp"

namespace ridge {

// Writes a line for each stack, as flame graph tools take them: its frames, and its nanoseconds.
// Without a choice of kinds, those are of GPU work. Returns the number of lines. Throws Error.
size_t WriteFoldedStacks(const timeline::Timeline& source, EventChoice choice,
                         const std::filesystem::path& path);

}  // namespace ridge
