#pragma once

#include <optional>
#include <span>
#include <vector>

#include "metrics/compiler.hpp"
#include "metrics/frame.hpp"
#include "metrics/metric_value.hpp"

// Metrics whose counters were read for only some of the launches.
namespace ridge {

// For each group, `avg` and `estimate` from its classes' mean counters. A class that lacks one of
// the metric's inputs is left out of numerator and denominator alike.
std::vector<MetricValue> EstimateFromClasses(const Program& program, const ClassFrame& classes,
                                             const Compiled& metric);

// For each group, how many of its classes have all of `inputs`.
std::vector<size_t> CountCompleteClasses(const ClassFrame& classes, std::span<const NodeId> inputs);

// What a metric of `inputs` rests on in a workload of totals, each of whose dispatches is a kernel.
// Nothing if every launch counted them all.
std::optional<Estimate> EstimateFromTotals(const Workload& workload, const CounterIndex& counters,
                                           const Program& program, std::span<const NodeId> inputs,
                                           std::span<const DispatchIndex> dispatches);

}  // namespace ridge
