#include "analysis/compare/speedup.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/compare/launch_matching.hpp"
#include "base/statistics.hpp"

namespace ridge {
namespace {

// Timestamps and launch latency alone move the shortest kernels by this much between runs.
constexpr double kTimerSlackNs = 150;

bool IsLargeEnough(const Stratum& stratum) {
  return std::min(stratum.baseline_ns.size(), stratum.current_ns.size()) >= kFewestLaunches;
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

void AllowForRuns(std::span<const double> other_runs, Speedup& speedup) {
  double runs = 1;  // The baseline itself, whose logarithm is 0.
  double sum = 0;
  double squares = 0;
  double farthest = 0;
  for (const double other : other_runs) {
    if (std::isnan(other)) continue;
    ++runs;
    farthest = std::max(farthest, std::abs(std::log(other)));
    sum += std::log(other);
    squares += std::log(other) * std::log(other);
  }
  if (runs == 1 || std::isnan(speedup.low)) return;
  const double mean = sum / runs;
  const double reach = 2 * std::sqrt((squares - sum * mean) / (runs - 1) * (1 + 1 / runs));
  speedup.low = std::min(speedup.low, speedup.value * std::exp(-mean - reach));
  speedup.high = std::max(speedup.high, speedup.value * std::exp(-mean + reach));
  speedup.excused *= std::exp(farthest);
}

Verdict Judge(const Speedup& speedup, double threshold_percent) {
  if (std::isnan(speedup.low)) return Verdict::kUndecided;
  const double noise = 1 + std::max(threshold_percent / 100, kTimerSlackNs / speedup.baseline_ns);
  if (speedup.low > noise) return Verdict::kFaster;
  if (speedup.high < 1 / noise) return Verdict::kSlower;
  if (speedup.is_spread_assumed && speedup.low < 1 / noise) return Verdict::kUndecided;
  // A change well past the threshold with an interval that still reaches it needs more launches.
  const double change = std::max(speedup.value, 1 / speedup.value) / speedup.excused;
  return change > std::pow(noise, 3) && change > 1.1 ? Verdict::kUndecided : Verdict::kSame;
}

}  // namespace ridge
