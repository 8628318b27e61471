#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "tables/declaration/type.hpp"
#include "view/export/index/indexed_timeline.hpp"

// The answers of TimelineIndex. docs/exporting.md describes them.
namespace ridge::index {

using TrackList = std::span<const IndexedTrack* const>;

std::string TracksJson(const IndexedTimeline& index, TrackList tracks);

// These two give up, and return nothing, once there are `most_entries`.
std::optional<std::string> WindowJson(const IndexedTimeline& index, TrackList tracks,
                                      const timeline::Window& window, int zoom,
                                      size_t most_entries);
std::optional<std::string> SnapshotJson(const IndexedTimeline& index, TrackList tracks, int zoom,
                                        size_t most_entries);

// "null" if the row has no event at that time.
std::string EventJson(const IndexedTimeline& index, const IndexedTrack& track, size_t row,
                      int64_t time_ns);

// web/src/model.ts is generated from these. A snapshot holds the tracks and a window.
tables::Record SnapshotShape();
tables::Record EventShape();

}  // namespace ridge::index
