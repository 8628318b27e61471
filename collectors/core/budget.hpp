#pragma once

#include <atomic>
#include <cstdint>

#include "record/session.hpp"

namespace ridge::collector {

// The time that counting may add to a process, over all of its GPU contexts.
class Budget {
 public:
  explicit Budget(const record::Settings& settings)
      : replay_ns_(settings.replay_budget_s * 1e9),
        rotation_ns_(settings.counting_budget_s * 1e9) {}

  void SpendOnRotation(int64_t time_ns) { spent_rotating_ns_ += time_ns; }

  // A long job earns a little more as it goes, for kernels that it reaches late.
  [[nodiscard]] bool AllowsRotation() const {
    constexpr double kShareOfRunTime = 0.01;
    const auto spent_ns = static_cast<double>(spent_rotating_ns_);
    return spent_ns < rotation_ns_ ||
           (rotation_ns_ > 0 &&
            spent_ns - rotation_ns_ <
                kShareOfRunTime * static_cast<double>(record::SteadyNanoseconds() - start_ns_));
  }

  // `time_ns` went on a launch that was run `runs` times, and `other_ns` on getting ready for it.
  void SpendOnReplay(int64_t time_ns, size_t runs, int64_t other_ns) {
    spent_replaying_ns_ += time_ns + other_ns;
    last_run_ns_ = time_ns / static_cast<int64_t>(runs);
  }

  // Whether `runs` more would fit into this share of the budget, going by the last replay.
  [[nodiscard]] bool AllowsReplay(size_t runs, double share) const {
    const int64_t total_ns = spent_replaying_ns_ + last_run_ns_ * static_cast<int64_t>(runs);
    return static_cast<double>(total_ns) < share * replay_ns_;
  }

 private:
  const double replay_ns_;
  const double rotation_ns_;
  const int64_t start_ns_ = record::SteadyNanoseconds();
  std::atomic<int64_t> spent_rotating_ns_ = 0;
  std::atomic<int64_t> spent_replaying_ns_ = 0;
  std::atomic<int64_t> last_run_ns_ = 0;
};

}  // namespace ridge::collector
