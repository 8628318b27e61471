#include "metrics/estimate.hpp"

#include <algorithm>

namespace ridge {

std::optional<Estimate> Weaker(const std::optional<Estimate>& a, const std::optional<Estimate>& b) {
  if (!a || !b) return a ? a : b;
  return Estimate{
      std::min(a->samples, b->samples),     std::fmax(a->spread, b->spread),
      std::min(a->coverage, b->coverage),   std::min(a->time_coverage, b->time_coverage),
      a->is_from_timer || b->is_from_timer, a->is_shared || b->is_shared,
      a->is_scaled || b->is_scaled};
}

std::optional<Estimate> EstimateOfTimes(size_t launches, const TimeGaps& gaps) {
  if (gaps.borrowed + gaps.untimed == 0 || gaps.untimed >= launches) return std::nullopt;
  const size_t timed = launches - gaps.untimed;
  const double share = static_cast<double>(timed) / static_cast<double>(launches);
  return Estimate{timed - std::min(gaps.borrowed, timed), kUnknown, share, share};
}

std::optional<Estimate> EstimateOfTimes(const Workload& workload,
                                        std::span<const DispatchIndex> dispatches) {
  size_t launches = workload.totals ? 0 : dispatches.size();
  TimeGaps gaps;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = workload.dispatches[index];
    if (workload.totals) {
      launches += workload.totals->kernels[index].count;
      gaps += workload.totals->kernels[index].gaps;
    } else {
      gaps.Add(dispatch);
    }
  }
  return EstimateOfTimes(launches, gaps);
}

void LaunchSum::operator+=(const LaunchSum& other) {
  count += other.count;
  timed += other.timed;
  time_ns += other.time_ns;
}

Estimate EstimateTally::Result() const {
  if (covered.count >= all.count) return {samples};
  const double mean_ns = all.timed > 0 ? all.time_ns / static_cast<double>(all.timed) : 1;
  const auto time_of = [&](const LaunchSum& sum) {
    return sum.time_ns + mean_ns * static_cast<double>(sum.count - sum.timed);
  };
  return {samples, kUnknown, static_cast<double>(covered.count) / static_cast<double>(all.count),
          time_of(covered) / time_of(all)};
}

}  // namespace ridge
