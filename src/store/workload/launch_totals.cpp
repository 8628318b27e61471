#include "store/workload/launch_totals.hpp"

#include <algorithm>
#include <cmath>

namespace ridge {

void LaunchTotals::Add(const Dispatch& dispatch) {
  if (dispatch.kernel >= kernels_.size()) kernels_.resize(dispatch.kernel + 1);
  ranks_[dispatch.rank].Add(dispatch);
  Sum& sum = kernels_[dispatch.kernel];
  sum.time.Add(dispatch);
  if (!std::isnan(dispatch.duration_ns)) sum.durations.Add(dispatch.duration_ns);
}

void LaunchTotals::Add(int rank, KernelIndex kernel, const record::KernelTotals& stored) {
  if (kernel >= kernels_.size()) kernels_.resize(kernel + 1);
  uint64_t untimed = stored.launches;
  for (size_t i = 0; i < stored.bins.size(); ++i) {
    kernels_[kernel].durations.AddBin(stored.bins[i], stored.bin_counts[i]);
    untimed -= std::min(stored.bin_counts[i], untimed);
  }
  for (RankTime* time : {&kernels_[kernel].time, &ranks_[rank]}) {
    time->count += stored.launches;
    time->total_ns += stored.total_ns;
    time->gaps += {stored.borrowed_times, untimed};
  }
}

record::KernelTotals LaunchTotals::Stored(KernelIndex kernel) const {
  if (kernel >= kernels_.size()) return {};
  const auto& [time, durations] = kernels_[kernel];
  record::KernelTotals stored{
      .launches = time.count, .total_ns = time.total_ns, .borrowed_times = time.gaps.borrowed};
  for (const auto& [bin, count] : durations.Bins()) {
    stored.bins.push_back(bin);
    stored.bin_counts.push_back(count);
  }
  return stored;
}

void LaunchTotals::StoreIn(Workload& workload) const {
  JobTotals& totals = workload.totals.emplace();
  workload.shapes = {{}};
  workload.range_stacks = {{}};
  for (KernelIndex i = 0; i < kernels_.size(); ++i) {
    const auto& [time, durations] = kernels_[i];
    workload.dispatches.push_back(
        {.duration_ns = time.total_ns > 0 ? time.total_ns : kUnknown, .kernel = i});
    totals.kernels.push_back({time.count, durations.Quantile(0.5), time.gaps});
  }
  for (const auto& [rank, time] : ranks_) totals.ranks.emplace_back(time).rank = rank;
}

}  // namespace ridge
