#pragma once

#include <array>
#include <atomic>
#include <cstdint>

// How the launcher, its timer and the guests talk about one GPU. It is in shared memory, and starts
// as zeros.
namespace ridge::record {

enum class Pace : uint8_t {
  kWatch,   // As finely as can be kept up, whenever the GPU has work.
  kBurst,   // Finer than that, for as long as memory allows.
  kCoarse,  // All the time, for the timeline.
};

inline constexpr int64_t kWatchIntervalNs = 100'000;
inline constexpr int64_t kCoarseIntervalNs = 1'000'000;

// What the launcher wants of the timer.
struct alignas(8) TimerOrder {
  uint32_t burst_interval_ns = 0;
  Pace pace = Pace::kWatch;
  uint8_t pass = 0;

  [[nodiscard]] int64_t IntervalNs() const {
    if (pace == Pace::kBurst) return burst_interval_ns;
    return pace == Pace::kWatch ? kWatchIntervalNs : kCoarseIntervalNs;
  }
  bool operator==(const TimerOrder&) const = default;
};

enum class TimerState : uint8_t {
  kStarting,  // It is getting ready to watch.
  kAsleep,    // It starts once there is work.
  kSampling,
  kAway,    // It is busy, or a guest or daemon has the counters.
  kSecond,  // Another timer has them.
  kGone,    // It has given up.
};

struct TimerSlot {
  // From the guests.
  std::atomic<uint64_t> address;  // Of the GPU; 0 while the slot is free.
  std::atomic<uint64_t> user;     // See UserOf: who last launched a new kernel.
  std::atomic<uint32_t> calls;    // That queued work.

  std::atomic<TimerOrder> order;

  // From the timer.
  std::atomic<TimerState> state;
  std::atomic<bool> has_unwritten;  // Samples or notes.
  // Its present or last stretch of sampling, on the steady clock. `until_ns` is 0 while that lasts.
  std::atomic<TimerOrder> obeyed;
  std::atomic<int64_t> since_ns;
  std::atomic<int64_t> until_ns;

  // A process, and its own number for the GPU.
  static constexpr uint64_t UserOf(int32_t pid, int32_t gpu) {
    return static_cast<uint64_t>(pid) << 32 | static_cast<uint32_t>(gpu);
  }
  static constexpr int32_t PidOf(uint64_t user) { return static_cast<int32_t>(user >> 32); }
  static constexpr int32_t GpuOf(uint64_t user) { return static_cast<int32_t>(user); }
};
static_assert(std::atomic<TimerOrder>::is_always_lock_free);

struct TimerStatus {
  std::array<TimerSlot, 32> slots;
  std::atomic<uint32_t> bursts;  // In the file so far.
  std::atomic<bool> is_over;     // The program has ended, or the timer has.

  // The GPU's slot, which is taken if it has none. Null if none is left.
  TimerSlot* SlotOf(uint64_t address) {
    for (TimerSlot& slot : slots) {
      uint64_t found = 0;
      if (slot.address.compare_exchange_strong(found, address) || found == address) return &slot;
    }
    return nullptr;
  }
};

}  // namespace ridge::record
