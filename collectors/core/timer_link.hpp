#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>

#include "core/counter_turns.hpp"
#include "core/session.hpp"

namespace ridge::collector {

// A guest's dealings with the timers of one GPU. Every wait here gives up soon, so that a timer
// which is stuck or gone cannot hold the program.
class TimerLink {
 public:
  // `gpu` is the process's own number for it.
  TimerLink(Session& session, int32_t gpu, uint64_t address);

  // Wakes the launcher's timer. Any thread may call it.
  void NoteWork() const {
    if (slot_) slot_->calls.fetch_add(1, std::memory_order_relaxed);
  }
  // Also waits for a timer that is about to run, if this is the kernel's first launch, which may be
  // its last, or the first since counting, which may have used up most of the program. So it does
  // for work that comes again and has had no samples: on a slow host the timer pauses to catch up,
  // for longer than a short loop lasts.
  void BeforeLaunch(const Candidate& candidate);

  [[nodiscard]] bool HasTimer() const {
    return slot_ && !status_.is_over && slot_->state < record::TimerState::kSecond;
  }

  // Before the counters are reserved for counting. `meanwhile` runs while a timer gives them up.
  void TakeCounters(const std::function<void()>& meanwhile);
  // After they are freed.
  void ReturnCounters();

 private:
  // Takes the wait from `patience_ns`.
  void AwaitSampling(int64_t& patience_ns) const;

  const record::TimerStatus& status_;
  record::TimerSlot* const slot_;  // Null if the launcher has no timer.
  const uint64_t user_;
  const uint64_t address_;
  std::optional<CounterTurns> turns_;  // While it has the counters.
  bool has_returned_ = false;
  int kernels_ = 0;
  std::unordered_map<uint64_t, bool> was_watched_;  // By kernel, shape and arguments.
  // What is left for each kind of wait.
  int64_t patience_ns_ = 1'500'000'000;
  int64_t patience_for_repeats_ns_ = 450'000'000;
};

}  // namespace ridge::collector
