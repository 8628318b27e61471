#include "analysis/speedup.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "base/statistics.hpp"

namespace ridge {
namespace {

constexpr size_t kFewestLaunches = 3;
// Timestamps and launch latency alone move the shortest kernels by this much between runs.
constexpr double kTimerSlackNs = 150;

bool IsMeasured(const Dispatch& dispatch) {
  return !std::isnan(dispatch.duration_ns) && !dispatch.duration_from_class;
}

bool IsLargeEnough(const Stratum& stratum) {
  return std::min(stratum.baseline_ns.size(), stratum.current_ns.size()) >= kFewestLaunches;
}

using Key = std::array<double, 3>;

Key KeyOf(const Workload& workload, const Dispatch& dispatch, bool with_arguments) {
  const LaunchShape& shape = workload.shapes[dispatch.shape];
  return {std::fmax(shape.grid_size, 0), std::fmax(shape.workgroup_size, 0),
          with_arguments ? static_cast<double>(dispatch.arguments_hash) : 0};
}

// `key_of` takes the side (0 for the baseline) and a launch's position among that side's.
template <typename KeyAt>
std::vector<Stratum> Sort(const std::array<std::vector<const Dispatch*>, 2>& sides, KeyAt key_of) {
  std::map<Key, Stratum> by_key;
  for (size_t side = 0; side < sides.size(); ++side) {
    for (size_t i = 0; i < sides[side].size(); ++i) {
      if (!IsMeasured(*sides[side][i])) continue;
      Stratum& stratum = by_key[key_of(side, i)];
      (side == 0 ? stratum.baseline_ns : stratum.current_ns).push_back(sides[side][i]->duration_ns);
    }
  }
  std::vector<Stratum> strata;
  strata.reserve(by_key.size());
  for (auto& [key, stratum] : by_key) strata.push_back(std::move(stratum));
  return strata;
}

// Drops the strata that are too small, and says whether the rest hold most of both sides' time.
bool KeepIfRepresentative(std::vector<Stratum>& strata) {
  constexpr double kLeastShare = 0.8;
  std::array<double, 2> all{};
  std::array<double, 2> kept{};
  for (const Stratum& stratum : strata) {
    for (size_t side = 0; side < 2; ++side) {
      for (const double duration : side == 0 ? stratum.baseline_ns : stratum.current_ns) {
        all[side] += duration;
        if (IsLargeEnough(stratum)) kept[side] += duration;
      }
    }
  }
  std::erase_if(strata, std::not_fn(IsLargeEnough));
  return kept[0] > kLeastShare * all[0] && kept[1] > kLeastShare * all[1];
}

// Weighted sums of medians, and of the order statistics that enclose each true median with 95%
// confidence whatever the distribution.
struct MedianSum {
  double median = 0;
  double low = 0;
  double high = 0;

  void Add(std::vector<double>& values, double weight) {
    const double reach = std::min(0.5, 0.98 / std::sqrt(static_cast<double>(values.size())));
    median += weight * Median(values);
    low += weight * Quantile(values, 0.5 - reach);
    high += weight * Quantile(values, 0.5 + reach);
  }
};

}  // namespace

std::string_view Name(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"faster", "slower", "same", "unknown"};
  return kNames[size_t(verdict)];
}

std::vector<Stratum> Stratify(const Workload& baseline, std::span<const DispatchIndex> before,
                              const Workload& current, std::span<const DispatchIndex> after) {
  std::array<std::vector<const Dispatch*>, 2> sides;
  for (const DispatchIndex index : before) sides[0].push_back(&baseline.dispatches[index]);
  for (const DispatchIndex index : after) sides[1].push_back(&current.dispatches[index]);

  if (before.size() == after.size() && baseline.class_count > 0) {
    std::vector<Stratum> strata = Sort(sides, [&](size_t /*side*/, size_t i) {
      return Key{static_cast<double>(sides[0][i]->launch_class)};
    });
    if (KeepIfRepresentative(strata)) return strata;
  }
  for (const bool with_arguments : {true, false}) {
    std::vector<Stratum> strata = Sort(sides, [&](size_t side, size_t i) {
      return KeyOf(side == 0 ? baseline : current, *sides[side][i], with_arguments);
    });
    if (KeepIfRepresentative(strata)) return strata;
  }
  return Sort(sides, [](size_t /*side*/, size_t /*position*/) { return Key(); });
}

Speedup SpeedupOf(std::vector<Stratum> strata) {
  MedianSum before;
  MedianSum after;
  double launches = 0;
  for (Stratum& stratum : strata) {
    if (stratum.baseline_ns.empty() || stratum.current_ns.empty()) return {};
    const auto weight = static_cast<double>(stratum.baseline_ns.size());
    before.Add(stratum.baseline_ns, weight);
    after.Add(stratum.current_ns, weight);
    launches += weight;
  }
  Speedup speedup{.value = before.median / after.median, .baseline_ns = before.median / launches};
  if (!std::ranges::all_of(strata, IsLargeEnough)) return speedup;
  speedup.low = before.low / after.high;
  speedup.high = before.high / after.low;
  return speedup;
}

Verdict Judge(const Speedup& speedup, double threshold_percent) {
  if (std::isnan(speedup.low)) return Verdict::kUndecided;
  const double noise = 1 + std::max(threshold_percent / 100, kTimerSlackNs / speedup.baseline_ns);
  if (speedup.low > noise) return Verdict::kFaster;
  if (speedup.high < 1 / noise) return Verdict::kSlower;
  // A change well past the threshold with an interval that still reaches it needs more launches.
  const double change = std::max(speedup.value, 1 / speedup.value);
  return change > std::pow(noise, 3) && change > 1.1 ? Verdict::kUndecided : Verdict::kSame;
}

}  // namespace ridge
