#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>

#include "record/timer_slot.hpp"

namespace ridge::collect {

// Decides how one GPU is sampled, from the kernels that have run on it. It watches while the work
// is new, takes bursts once that repeats, and otherwise keeps to the coarse pace. Times are on the
// steady clock.
class TimerSchedule {
 public:
  // Of sampling at one pace.
  struct Stretch {
    record::TimerOrder order;
    int64_t since_ns = 0;
    int64_t until_ns = 0;  // 0 while it lasts.
  };

  TimerSchedule(size_t passes, int64_t now_ns) : passes_(passes), decided_ns_(now_ns) {}

  // The timer's latest, which may be the same as before. Call it before adding its kernels.
  void Follow(const Stretch& stretch);
  void AddKernel(uint32_t name, uint32_t shape, int64_t begin_ns, int64_t duration_ns);
  record::TimerOrder Decide(int64_t now_ns);

 private:
  // Launches that one sampled launch can stand for.
  struct Kind {
    uint64_t launches = 0;
    double recent_ns = 0;
    bool is_sampled = false;
  };

  [[nodiscard]] bool IsSampledFinely(int64_t begin_ns, int64_t duration_ns) const;
  [[nodiscard]] bool HasSettled(int64_t now_ns) const;
  [[nodiscard]] double UnsampledShare() const;
  [[nodiscard]] record::TimerOrder Burst(size_t pass) const;
  record::TimerOrder AfterBurst(int64_t now_ns);
  record::TimerOrder BetweenBursts(int64_t now_ns);
  void Earn(int64_t now_ns);
  void Forget();

  const size_t passes_;
  record::TimerOrder order_;
  int64_t ordered_ns_ = 0;
  int64_t decided_ns_;
  std::deque<Stretch> stretches_;
  double allowance_ = 60'000;  // In samples. It bounds the file, and the timer's use of a core.

  std::map<uint32_t, std::map<int, Kind>> by_length_;  // By name, and log2 of the duration.
  std::unordered_map<uint64_t, Kind> by_shape_;
  std::array<double, 128> time_by_length_{};  // Recent time, by quarter octave of the duration.
  int64_t last_kernel_ns_ = 0;
  int64_t last_new_kernel_ns_ = 0;
  // Since then, or since the GPU was idle.
  double settled_work_ns_ = 0;
  uint64_t settled_launches_ = 0;

  size_t bursts_in_row_ = 0;
  size_t series_ = 0;
  int64_t series_end_ns_ = 0;
  int64_t next_look_ns_ = 0;
  double unsampled_after_series_ = 0;
};

}  // namespace ridge::collect
