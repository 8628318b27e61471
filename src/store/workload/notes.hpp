#pragma once

#include <algorithm>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

// Whether a note says that a part of what Ridge recorded is lost.
inline bool IsAboutLoss(const Note& note) {
  return note.code == "partial_recording" || note.code == "corrupt_file";
}

// Drops a repeat, and keeps few of one kind, as thousands of ranks may say much the same.
inline void AddNote(std::vector<Note>& notes, const Note& note) {
  constexpr int kMostPerCode = 3;
  if (std::ranges::count(notes, note.message, &Note::message) > 0) return;
  const auto alike = std::ranges::count(notes, note.code, &Note::code);
  if (alike < kMostPerCode) notes.push_back(note);
  if (alike == kMostPerCode)
    notes.push_back({note.code, "More notes of the same kind are left out."});
}

}  // namespace ridge
