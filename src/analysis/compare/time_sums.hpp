#pragma once

#include <array>
#include <span>
#include <vector>

#include "analysis/compare/launch_matching.hpp"
#include "analysis/compare/speedup.hpp"

// Compares sums of launch times, in which a rare slow launch counts as it does for the program.
namespace ridge {

// One run's launches of one kind.
struct TimeSum {
  // For each launch in order; kUnknown where it has no time of its own, or is a warm-up.
  std::vector<double> measured_ns;
  // Of all the launches, with a typical time for warm-ups and for those that have none. kUnknown
  // if none has.
  double steady_ns = 0;
  double warm_up_ns = 0;  // What the slow launches at the start of each process took beyond that.
  double weight = 1;      // Applies to `steady_ns`: warming up does not repeat.
};

TimeSum SumOf(const Launches& launches);

// Of the weighted sums of all terms, which must be known. The interval holds with and without the
// warm-ups. Leaves the verdict open.
Speedup SpeedupOfSums(std::span<const std::array<TimeSum, 2>> terms);

// Of a launch, class by class. It goes by medians, unless the sums tell of a change that those
// hide, as when every fourth launch is slower.
Speedup SpeedupPerLaunch(const Sides& sides, double threshold_percent);

// Half the width of the 95% interval of a mean of `count` values, in standard errors.
double StudentFactor(double count);

}  // namespace ridge
