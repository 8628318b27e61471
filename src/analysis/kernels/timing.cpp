#include "analysis/kernels/timing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "base/statistics.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {
namespace {

double BinEdge(size_t index) {
  constexpr std::array<double, 3> kSteps{1, 2, 5};
  const size_t decade = index / kSteps.size();
  return kSteps[index % kSteps.size()] * std::pow(10.0, static_cast<double>(decade));
}

Timing TimeFromTotals(const Workload& workload, std::span<const DispatchIndex> dispatches) {
  Timing timing{.estimate = EstimateOfTimes(workload, dispatches)};
  size_t untimed = 0;
  for (const DispatchIndex index : dispatches) {
    const auto& kernel = workload.totals->kernels[index];
    timing.count += kernel.count;
    untimed += kernel.gaps.untimed;
    if (dispatches.size() > 1) continue;
    timing.median_ns = kernel.median_ns;
    timing.min_ns = kernel.min_ns;
    timing.max_ns = kernel.max_ns;
  }
  const std::vector<double> totals = KnownDurations(workload, dispatches);
  if (!totals.empty()) timing.total_ns = std::reduce(totals.begin(), totals.end());
  timing.mean_ns = timing.total_ns / static_cast<double>(timing.count - untimed);
  return timing;
}

std::vector<RankTime> TimeByRank(const Workload& workload,
                                 std::span<const DispatchIndex> dispatches) {
  if (workload.totals && !HasOnlyTotals(workload)) return workload.totals->ranks;
  std::map<int, RankTime> by_rank;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = workload.dispatches[index];
    RankTime& time = by_rank.try_emplace(dispatch.rank, RankTime{dispatch.rank}).first->second;
    time.Add(dispatch);
    if (workload.totals) time.count += workload.totals->kernels[index].count - 1;
  }
  std::vector<RankTime> times;
  times.reserve(by_rank.size());
  for (const auto& [rank, time] : by_rank) times.push_back(time);
  return times;
}

}  // namespace

std::vector<double> KnownDurations(const Workload& workload,
                                   std::span<const DispatchIndex> dispatches) {
  std::vector<double> durations;
  for (const DispatchIndex index : dispatches) {
    const double duration = workload.dispatches[index].duration_ns;
    if (!std::isnan(duration)) durations.push_back(duration);
  }
  return durations;
}

Timing TimeOf(const Workload& workload, std::span<const DispatchIndex> dispatches) {
  if (workload.totals) return TimeFromTotals(workload, dispatches);
  // One pass, as a kernel's dispatches lie far apart in memory.
  std::vector<double> durations;
  durations.reserve(dispatches.size());
  size_t borrowed = 0;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = workload.dispatches[index];
    borrowed += dispatch.duration_from_class;
    if (!std::isnan(dispatch.duration_ns)) durations.push_back(dispatch.duration_ns);
  }
  const TimeGaps gaps{borrowed, dispatches.size() - durations.size()};
  const double total = std::reduce(durations.begin(), durations.end());
  if (durations.empty()) return {.count = dispatches.size()};
  const auto [shortest, longest] = std::ranges::minmax(durations);
  return {.count = dispatches.size(),
          .total_ns = total,
          .mean_ns = total / static_cast<double>(durations.size()),
          .median_ns = Median(durations),
          .min_ns = shortest,
          .max_ns = longest,
          .estimate = EstimateOfTimes(dispatches.size(), gaps)};
}

void Histogram::Add(double duration_ns) {
  if (!std::isfinite(duration_ns)) return;
  if (bins_.empty()) bins_.push_back({0, BinEdge(0)});
  while (bins_.back().to_ns <= duration_ns)
    bins_.push_back({bins_.back().to_ns, BinEdge(bins_.size())});
  HistogramBin& bin = *std::ranges::upper_bound(bins_, duration_ns, {}, &HistogramBin::to_ns);
  ++bin.count;
  bin.total_ns += duration_ns;
}

std::vector<HistogramBin> Histogram::Bins() const {
  return {std::ranges::find_if(bins_, &HistogramBin::count), bins_.end()};
}

std::vector<HistogramBin> DurationHistogram(const Workload& workload,
                                            std::span<const DispatchIndex> dispatches) {
  Histogram histogram;
  for (const DispatchIndex index : dispatches)
    histogram.Add(workload.dispatches[index].duration_ns);
  return histogram.Bins();
}

std::vector<DispatchIndex> LongestDispatches(const Workload& workload,
                                             std::vector<DispatchIndex> dispatches, size_t count) {
  const auto order = [&](DispatchIndex index) {
    const double duration = workload.dispatches[index].duration_ns;
    return std::pair(std::isnan(duration) ? 0 : -duration, index);
  };
  const auto end = dispatches.begin() + std::ptrdiff_t(std::min(count, dispatches.size()));
  std::ranges::partial_sort(dispatches, end, {}, order);
  return {dispatches.begin(), end};
}

double RankBalance::ImbalancePercent() const {
  return 100 * (ranks.front().total_ns / mean_ns - 1);
}

RankBalance BalanceOfRanks(const Workload& workload, std::span<const DispatchIndex> dispatches) {
  RankBalance balance{TimeByRank(workload, dispatches)};
  std::erase_if(balance.ranks, [](const RankTime& rank) { return !(rank.total_ns > 0); });
  if (balance.ranks.size() < 2) return {};
  for (const RankTime& rank : balance.ranks) balance.mean_ns += rank.total_ns;
  balance.mean_ns /= static_cast<double>(balance.ranks.size());
  std::ranges::stable_sort(balance.ranks, std::greater(), &RankTime::total_ns);
  return balance;
}

}  // namespace ridge
