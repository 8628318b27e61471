#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "view/export/index/indexed_timeline.hpp"

namespace ridge {

struct WindowQuery {
  std::vector<uint32_t> tracks;  // Their ids. None: all.
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int pixels = 1000;
};

// A timeline made ready for drawing at any zoom. Any number of threads may use it at once. The
// answers are the JSON of docs/exporting.md, with times in nanoseconds from the first event.
class TimelineIndex {
 public:
  static constexpr int kMostPixels = 8192;
  using Opener = std::function<std::shared_ptr<const timeline::Timeline>()>;

  // Reads all events once. `open` is called again only while the trace is being written.
  explicit TimelineIndex(Opener open) : open_(std::move(open)) { Update(); }

  // Takes in what a running trace has added, while others go on reading what there was. It does
  // nothing if another thread is at it, or if it would be taking over a quarter of the time.
  void Refresh();

  [[nodiscard]] std::string Tracks() const;
  // Unknown tracks are left out. Throws UsageError for a window or width that makes no sense, or an
  // answer of millions of entries.
  [[nodiscard]] std::string Window(const WindowQuery& query) const;
  // All that is known of the event at that place, or "null".
  [[nodiscard]] std::string Event(uint32_t track, size_t row, int64_t time_ns) const;
  // The whole run, in as much detail as fits, and with nothing private.
  [[nodiscard]] std::string Snapshot(size_t max_bytes) const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::shared_ptr<const index::IndexedTimeline> Current() const;
  void Update();

  std::mutex update_mutex_;  // Guards the next three.
  Opener open_;
  index::TrackIds ids_;
  Clock::time_point next_update_;

  mutable std::mutex current_mutex_;
  std::shared_ptr<const index::IndexedTimeline> current_;
};

}  // namespace ridge
