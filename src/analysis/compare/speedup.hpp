#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

// Two runs of one program differ by about this much, however steady the launches within each.
inline constexpr double kDefaultThresholdPercent = 3;

enum class Verdict : uint8_t { kFaster, kSlower, kSame, kUndecided };

std::string_view Name(Verdict verdict);

// Baseline time over current time, with a 95% interval from the spread between launches.
struct Speedup {
  double value = kUnknown;
  double low = kUnknown;
  double high = kUnknown;
  double baseline_ns = kUnknown;  // Of a typical launch.
  // The factor of change that known noise can explain: a warm-up, a stray launch, other runs.
  double excused = 1;
  bool is_spread_assumed = false;  // Nothing was launched often enough to show its spread.
  Verdict verdict = Verdict::kUndecided;
};

// The durations, on each side, of launches that do the same work.
struct Stratum {
  std::vector<double> baseline_ns;
  std::vector<double> current_ns;
};

// From each stratum's medians, weighted by its launches in the baseline. Leaves the verdict open.
Speedup SpeedupOf(std::vector<Stratum> strata);

// Widens the interval to where another run of the baseline may lie: two standard deviations about
// the mean of all runs. `other_runs` are the speed-ups of further runs over the same baseline.
void AllowForRuns(std::span<const double> other_runs, Speedup& speedup);

// Faster or slower if the whole interval lies beyond the threshold.
Verdict Judge(const Speedup& speedup, double threshold_percent);

}  // namespace ridge
