#pragma once

#include <algorithm>
#include <cstdint>
#include <queue>
#include <vector>

#include "store/timeline/timeline.hpp"

namespace ridge::timeline {

// The stretches in which counting held one process up, as they become known in time order.
class Disturbances {
 public:
  void Add(Window stretch) {
    if (stretches_.empty() || stretch.begin_ns > UntilNs())
      stretches_.push_back({stretch.begin_ns, stretch.begin_ns});
    const int64_t more_ns = std::max<int64_t>(0, stretch.end_ns - UntilNs());
    stretches_.back().end_ns += more_ns;
    total_ns_ += more_ns;
  }

  [[nodiscard]] int64_t UntilNs() const {
    return stretches_.empty() ? 0 : stretches_.back().end_ns;
  }
  // In order, and apart from one another.
  [[nodiscard]] const std::vector<Window>& Stretches() const { return stretches_; }

  [[nodiscard]] bool Covers(int64_t at_ns) const {
    const auto stretch = std::ranges::upper_bound(stretches_, at_ns, {}, &Window::end_ns);
    return stretch != stretches_.end() && stretch->begin_ns <= at_ns;
  }

  // How much of an event is disturbed is known only once it has ended.
  void Hold(const Event& event) { held_.push({event, TimeBefore(event.begin_ns)}); }

  // Calls `take(event, disturbed_ns)` for those that have ended. No stretch that begins later than
  // the last `now_ns` may have been added.
  template <typename Take>
  void Release(int64_t now_ns, Take take) {
    for (; !held_.empty() && held_.top().event.End() <= now_ns; held_.pop()) {
      const auto& [event, before_ns] = held_.top();
      take(event, TimeBefore(event.End()) - before_ns);
    }
  }

 private:
  struct Held {
    Event event;
    int64_t before_ns = 0;

    bool operator<(const Held& other) const { return event.End() > other.event.End(); }
  };

  [[nodiscard]] int64_t TimeBefore(int64_t at_ns) const {
    return total_ns_ - std::max<int64_t>(0, UntilNs() - at_ns);
  }

  std::vector<Window> stretches_;
  int64_t total_ns_ = 0;
  std::priority_queue<Held> held_;
};

}  // namespace ridge::timeline
