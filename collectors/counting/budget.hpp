#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ridge::collector {

inline constexpr const char* kOverBudgetMessage =
    "Counting was cut short by --counting-budget; raise it to get more.";

// The time that counting may add to a process, over all of its GPU contexts.
class Budget {
 public:
  Budget(double replay_s, double rotation_s, int64_t now_ns)
      : replay_ns_(replay_s * 1e9), rotation_ns_(rotation_s * 1e9), start_ns_(now_ns) {}

  void SpendOnRotation(int64_t time_ns) { spent_rotating_ns_ += time_ns; }

  [[nodiscard]] bool AllowsRotation(int64_t now_ns) const {
    return rotation_ns_ > 0 && static_cast<double>(spent_rotating_ns_) < RotationEarned(now_ns);
  }

  // Where a timer is the first source, replay and rotation share rotation's budget.
  [[nodiscard]] double LeftForBoth(int64_t now_ns) const {
    return RotationEarned(now_ns) - static_cast<double>(spent_rotating_ns_ + spent_replaying_ns_);
  }

  // `time_ns` went on a launch that was run `runs` times, and `other_ns` on getting ready for it.
  void SpendOnReplay(int64_t time_ns, size_t runs, int64_t other_ns) {
    spent_replaying_ns_ += time_ns + other_ns;
    last_run_ns_ = time_ns / static_cast<int64_t>(runs);
  }

  // On finding that a replay is not safe.
  void SpendOnRefusal(int64_t time_ns) { spent_replaying_ns_ += time_ns; }

  enum class Depth : uint8_t { kNone, kSummary, kAll };
  // How deep the next replay may go. A full one must leave enough for the summaries of many more
  // kernels, on a slow host too, unless it is favoured: then any budget that is left will do.
  [[nodiscard]] Depth ReplayDepth(size_t summary_runs, size_t all_runs, bool is_favoured) const {
    constexpr double kShareForFullReplays = 0.7;
    // A summary that takes many runs includes what a timer lacks, and that describes the rest.
    const size_t kept_runs = std::min<size_t>(18 * summary_runs, 36);
    if (is_favoured && SpentAfter(0) < replay_ns_) return Depth::kAll;
    if (SpentAfter(all_runs) < kShareForFullReplays * replay_ns_ &&
        SpentAfter(all_runs + kept_runs) < replay_ns_) {
      return Depth::kAll;
    }
    return SpentAfter(summary_runs) < replay_ns_ ? Depth::kSummary : Depth::kNone;
  }

 private:
  // A long job earns a little more as it goes, for kernels that it reaches late.
  [[nodiscard]] double RotationEarned(int64_t now_ns) const {
    constexpr double kShareOfRunTime = 0.01;
    return rotation_ns_ + kShareOfRunTime * static_cast<double>(now_ns - start_ns_);
  }

  // Going by the last replay.
  [[nodiscard]] double SpentAfter(size_t runs) const {
    return static_cast<double>(spent_replaying_ns_ + last_run_ns_ * static_cast<int64_t>(runs));
  }

  const double replay_ns_;
  const double rotation_ns_;
  const int64_t start_ns_;
  std::atomic<int64_t> spent_rotating_ns_ = 0;
  std::atomic<int64_t> spent_replaying_ns_ = 0;
  std::atomic<int64_t> last_run_ns_ = 0;
};

}  // namespace ridge::collector
