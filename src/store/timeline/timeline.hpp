#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "store/timeline/tables.hpp"

// Events over time, whichever tool recorded them. record/trace.hpp describes an event.
namespace ridge::timeline {

// The guest in the launch id of a kernel that was recorded without one.
inline constexpr uint32_t kNoGuest = uint32_t{1} << 22;
// That of a kernel that was made of a dispatch. Its sequence is the dispatch's index.
inline constexpr uint32_t kDispatchGuest = kNoGuest + 1;

// Both ends are included.
struct Window {
  int64_t begin_ns = std::numeric_limits<int64_t>::min();
  int64_t end_ns = std::numeric_limits<int64_t>::max();

  [[nodiscard]] bool Meets(int64_t from_ns, int64_t to_ns) const {
    return from_ns <= end_ns && to_ns >= begin_ns;
  }
  [[nodiscard]] bool Meets(const Event& event) const { return Meets(event.begin_ns, event.End()); }
  void Widen(int64_t from_ns, int64_t to_ns) {
    *this = {std::min(begin_ns, from_ns), std::max(end_ns, to_ns)};
  }
};
// To be widened.
inline constexpr Window kNoTime{Window().end_ns, 0};

// Takes events in batches, which are valid only during the call.
using EventSink = std::function<void(std::span<const Event>)>;

struct Facts {
  std::string name;             // Empty if the trace has none.
  Window span{0, 0};            // From the first event's begin to the last one's end.
  uint64_t dropped = 0;         // Events that were lost while recording.
  bool omits_gpu_work = false;  // Filters left some out, so its gaps are not all idle time.
  // More may be appended: this is the trace as it was when it was opened.
  bool is_unfinished = false;
  bool is_corrupt = false;  // Only its sound part is there.
  // Of the hardware. They are in the recording's Workload, and Ridge marks what they disturbed.
  bool has_counters = false;
  bool keeps_marks = false;  // As the export of a profile does, which has no counters.
  // Of the events, if Ridge stored them. Only then can private names be told from the rest anew.
  std::vector<std::filesystem::path> folders;
};

// Only the tables are held in memory, and they are complete once the timeline is open. Events are
// read anew each time, by any number of threads. Their numbers are all within the tables, their
// times and durations are not negative, and every kernel has a launch id.
class Timeline {
 public:
  virtual ~Timeline() = default;

  [[nodiscard]] const Tables& GetTables() const { return tables_; }
  [[nodiscard]] const Facts& GetFacts() const { return facts_; }

  // The events that meet `window`, uncut, and those of each rank in the order of ComesBefore.
  // Throws Error.
  virtual void ReadInOrder(const Window& window, const EventSink& sink) const = 0;
  void ForEachInOrder(const Window& window, const auto& visit) const {
    ReadInOrder(window, [&](std::span<const Event> events) {
      for (const Event& event : events) visit(event);
    });
  }

 protected:
  Tables tables_;
  Facts facts_;
};

}  // namespace ridge::timeline
