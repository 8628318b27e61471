#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "workload/workload.hpp"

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
  Verdict verdict = Verdict::kUndecided;
};

// The durations, on each side, of launches that do the same work.
struct Stratum {
  std::vector<double> baseline_ns;
  std::vector<double> current_ns;
};

// Sorts two kernels' launches into strata: by class where both sides launched equally often, else
// by shape and arguments as far as the sides have those in common. Launches whose time was taken
// over from their class are left out.
std::vector<Stratum> Stratify(const Workload& baseline, std::span<const DispatchIndex> before,
                              const Workload& current, std::span<const DispatchIndex> after);

// From each stratum's medians, weighted by its launches in the baseline. Leaves the verdict open.
Speedup SpeedupOf(std::vector<Stratum> strata);

// Faster or slower if the whole interval lies beyond the threshold.
Verdict Judge(const Speedup& speedup, double threshold_percent);

}  // namespace ridge
