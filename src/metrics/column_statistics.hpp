#pragma once

#include <span>

#include "metrics/metric_value.hpp"

namespace ridge {

// Sets avg, min and max from the values that are known, and leaves them unknown if none is. A
// value whose weight is unknown counts with weight 1.
void SetMeanAndRange(std::span<const double> values, std::span<const double> weights,
                     MetricValue& result);

// Sets the quartiles and the standard deviation of the values that are known.
void SetDistribution(std::span<const double> values, MetricValue& result);

}  // namespace ridge
