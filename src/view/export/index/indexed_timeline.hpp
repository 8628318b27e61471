#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "view/export/index/row.hpp"

namespace ridge::index {

// Gives a track the same number each time that a growing trace is opened.
using TrackIds =
    std::map<std::tuple<int32_t, int32_t, timeline::TrackKind, int32_t, uint64_t, std::string>,
             uint32_t>;

// Why the length of a slice is no measurement.
enum class Doubt : uint8_t { kNone, kEstimated, kUnfinished, kDisturbed };
std::string_view Name(Doubt doubt);

struct IndexedTrack {
  uint32_t id = 0;
  uint32_t number = 0;  // In the timeline's tables.
  uint64_t events = 0;
  std::vector<Row<Slice>> rows;  // Those of each depth, then those of slices that do not nest.
  Row<Reading> readings;         // A counter has these instead.
};

// One state of a timeline, with its events sorted into rows. Times count from its first event.
struct IndexedTimeline {
  // No track has more rows of either sort.
  static constexpr size_t kMostRows = 256;

  IndexedTimeline(std::shared_ptr<const timeline::Timeline> indexed, TrackIds& ids);

  static uint64_t LabelOf(const timeline::Tables& tables, const timeline::Event& event);
  [[nodiscard]] const std::string& NameOf(uint64_t label) const;
  static timeline::EventKind KindOf(uint64_t label);
  static Doubt DoubtOf(uint64_t label);
  [[nodiscard]] const timeline::Track& TrackOf(const IndexedTrack& track) const {
    return source->GetTables().Tracks()[track.number];
  }
  [[nodiscard]] int64_t DurationNs() const {
    return source->GetFacts().span.end_ns - source->GetFacts().span.begin_ns;
  }

  std::shared_ptr<const timeline::Timeline> source;
  std::vector<IndexedTrack> tracks;  // Those that have events, in the order to show them in.
  uint64_t revision = 1;             // Counts the states.
  uint64_t events = 0;
  uint64_t beyond_rows = 0;  // Events that are left out.
  ScratchFile file;
};

}  // namespace ridge::index
