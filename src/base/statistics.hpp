#pragma once

#include <span>

namespace ridge {

// The value at `fraction` (0 to 1) of the way through the sorted values, interpolated linearly.
// Reorders `values`, which must be non-empty and free of NaN.
double Quantile(std::span<double> values, double fraction);

inline double Median(std::span<double> values) { return Quantile(values, 0.5); }

}  // namespace ridge
