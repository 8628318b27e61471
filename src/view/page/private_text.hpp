#pragma once

#include <string>

#include "base/privacy.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// The message; if it is to be shared, without the folders above the workload.
std::string NoteText(const Note& note, const Workload& workload, Privacy privacy);

}  // namespace ridge
