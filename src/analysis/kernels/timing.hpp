#pragma once

#include <span>
#include <vector>

#include "metrics/estimate.hpp"

// What durations alone say about a set of dispatches.
namespace ridge {

// Times are kUnknown if no dispatch has a duration.
struct Timing {
  size_t count = 0;
  double total_ns = kUnknown;
  double mean_ns = kUnknown;
  double median_ns = kUnknown;
  double min_ns = kUnknown;
  double max_ns = kUnknown;
  std::optional<Estimate> estimate;  // If some launches have no time of their own.

  // A borrowed time is itself a median, so it moves that of all only if most launches have one.
  [[nodiscard]] std::optional<Estimate> MedianEstimate() const {
    return estimate && 2 * estimate->samples <= count ? estimate : std::nullopt;
  }
};

Timing TimeOf(const Workload& workload, std::span<const DispatchIndex> dispatches);

std::vector<double> KnownDurations(const Workload& workload,
                                   std::span<const DispatchIndex> dispatches);

struct HistogramBin {
  double from_ns = 0;  // Included.
  double to_ns = 0;
  size_t count = 0;
  double total_ns = 0;
};

class Histogram {
 public:
  void Add(double duration_ns);
  // At 1, 2, 5, 10, ... ns, from the shortest duration to the longest.
  [[nodiscard]] std::vector<HistogramBin> Bins() const;

 private:
  std::vector<HistogramBin> bins_;
};

std::vector<HistogramBin> DurationHistogram(const Workload& workload,
                                            std::span<const DispatchIndex> dispatches);

// Longest first; those without a duration come last, in launch order.
std::vector<DispatchIndex> LongestDispatches(const Workload& workload,
                                             std::vector<DispatchIndex> dispatches, size_t count);

// How evenly a job's ranks share the GPU time.
struct RankBalance {
  std::vector<RankTime> ranks;  // Slowest first; empty unless there are several.
  double mean_ns = 0;

  // How much longer than the mean the slowest rank takes.
  [[nodiscard]] double ImbalancePercent() const;
};

RankBalance BalanceOfRanks(const Workload& workload, std::span<const DispatchIndex> dispatches);

}  // namespace ridge
