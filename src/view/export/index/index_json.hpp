#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/json_writer.hpp"
#include "view/export/index/indexed_timeline.hpp"

// The answers of TimelineIndex. docs/exporting.md describes them.
namespace ridge::index {

using TrackList = std::span<const IndexedTrack* const>;

void WriteTracks(const IndexedTimeline& index, TrackList tracks, uint64_t revision,
                 JsonWriter& json);

struct WindowContents {
  size_t entries = 0;
  bool is_exact = true;
};

// Gives up once there are `most_entries`, and the answer is then of no use.
WindowContents WriteWindow(const IndexedTimeline& index, TrackList tracks,
                           const timeline::Window& window, int zoom, size_t most_entries,
                           JsonWriter& json);

// Returns false, having written nothing, if the row has no event at that time.
bool WriteEvent(const IndexedTimeline& index, const IndexedTrack& track, size_t row,
                int64_t time_ns, JsonWriter& json);

}  // namespace ridge::index
