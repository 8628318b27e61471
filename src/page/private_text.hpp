#pragma once

#include <string>

#include "workload/workload.hpp"

namespace ridge {

// Whether host names, the command line, paths and source text may be shown.
enum class Privacy : uint8_t { kShared, kWithPrivate };

// The message; if it is to be shared, without the workload's hosts and the folders above it.
std::string NoteText(const Note& note, const Workload& workload, Privacy privacy);

}  // namespace ridge
