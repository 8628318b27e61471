#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "store/timeline/timeline.hpp"

namespace ridge::timeline {

// Some events in the order of ComesBefore, not yet in memory.
struct SortedPiece {
  int64_t begin_ns = 0;  // None of them begins earlier.
  // Any thread may call it. It is given a vector whose memory it may use.
  std::function<std::vector<Event>(std::vector<Event>)> load;
};

// Gives the events of all pieces in order. Only the pieces that overlap in time are held at once.
void MergeInOrder(std::vector<SortedPiece> pieces, const EventSink& sink);

}  // namespace ridge::timeline
