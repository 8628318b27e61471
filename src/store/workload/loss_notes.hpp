#pragma once

#include "store/workload/workload.hpp"

namespace ridge {

// Whether a note says that a part of what Ridge recorded is lost.
inline bool IsAboutLoss(const Note& note) {
  return note.code == "partial_recording" || note.code == "corrupt_file";
}

}  // namespace ridge
