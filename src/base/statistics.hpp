#pragma once

#include <array>
#include <span>

namespace ridge {

// The value at `fraction` (0 to 1) of the way through the sorted values, interpolated linearly.
// Reorders `values`, which must be non-empty and free of NaN.
double Quantile(std::span<double> values, double fraction);

// The quantiles at 0.25, 0.5 and 0.75, for less than three calls cost.
std::array<double, 3> Quartiles(std::span<double> values);

inline double Median(std::span<double> values) { return Quantile(values, 0.5); }

}  // namespace ridge
