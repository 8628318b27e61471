#pragma once

#include <cstdint>
#include <span>

#include "metrics/metric_value.hpp"

namespace ridge {

// Sets avg, min and max from the values that are known, and leaves them unknown if none is. A
// value whose weight is unknown counts with weight 1.
void SetMeanAndRange(std::span<const double> values, std::span<const double> weights,
                     MetricValue& result);

// Sets the quartiles and the standard deviation of the values that are known.
// Each value is taken `counts` times, or once if that is empty.
void SetDistribution(std::span<const double> values, std::span<const uint32_t> counts,
                     MetricValue& result);

}  // namespace ridge
