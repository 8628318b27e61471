#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "store/timeline/tables.hpp"

// Makes a trace smaller by merging its shortest events.
namespace ridge {

// An event, or a slice that stands for several and is otherwise the longest of them.
struct MergedEvent {
  timeline::Event event;
  uint64_t count = 1;
  int64_t busy_ns = 0;  // How much of the slice they cover.
};

// A counter's readings are shown apart from its allocations, so each track makes two streams.
inline size_t StreamOf(const timeline::Event& event) {
  return size_t{event.track} * 2 + (event.kind == timeline::EventKind::kCounter);
}

// Time is cut into cells of `grain_ns`. Neighbours that begin in one cell and are shorter than it
// become one slice, within whatever encloses them. Of a counter's readings in a cell, the lowest,
// the highest and the last are kept. The events of each track must come in order, and leave so.
class EventMerger {
 public:
  using Sink = std::function<void(const MergedEvent&)>;

  EventMerger(size_t track_count, int64_t grain_ns, Sink sink);

  void Add(const timeline::Event& event);
  void Finish();

  // How many of the events were not passed on as they are.
  [[nodiscard]] uint64_t MergedCount() const { return merged_; }

 private:
  struct Stream {
    std::vector<int64_t> enclosing_ends;  // Of the long slices that are open.
    uint64_t count = 0;                   // Of the events that are held back.
    int64_t begin_ns = 0;
    int64_t end_ns = 0;
    int64_t busy_ns = 0;
    int64_t limit_ns = 0;   // An event that begins from here on does not join them.
    timeline::Event chief;  // The longest, or the last reading.
    timeline::Event lowest;
    timeline::Event highest;
  };

  void Hold(Stream& stream, const timeline::Event& event) const;
  static void Join(Stream& stream, const timeline::Event& event);
  void Release(Stream& stream);
  void ReleaseReadings(const Stream& stream);

  int64_t grain_ns_;
  Sink sink_;
  std::vector<Stream> streams_;
  uint64_t merged_ = 0;
};

// Estimates, from one look at the events, how many each grain would leave.
class GrainCensus {
 public:
  explicit GrainCensus(size_t track_count) : previous_(track_count * 2) {}

  void Add(const timeline::Event& event);
  [[nodiscard]] int64_t GrainThatLeaves(double events) const;

 private:
  static constexpr int kPowers = 63;
  struct Previous {
    int64_t begin_ns = 0;
    int64_t duration_ns = -1;
  };

  std::vector<Previous> previous_;
  uint64_t events_ = 0;
  std::array<uint64_t, 65> merged_from_{};  // By the power of two at which they join a neighbour.
};

}  // namespace ridge
