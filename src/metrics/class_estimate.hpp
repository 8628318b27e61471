#pragma once

#include <span>
#include <vector>

#include "metrics/compiler.hpp"
#include "metrics/frame.hpp"
#include "metrics/metric_value.hpp"

namespace ridge {

// For each group, `avg` and `estimate` from its classes' mean counters. A class that lacks one of
// the metric's inputs is left out of numerator and denominator alike.
std::vector<MetricValue> EstimateFromClasses(const Program& program, const ClassFrame& classes,
                                             const Compiled& metric);

// For each group, how many of its classes have all of `inputs`.
std::vector<size_t> CountCompleteClasses(const ClassFrame& classes, std::span<const NodeId> inputs);

}  // namespace ridge
