#pragma once

#include <optional>
#include <span>
#include <vector>

#include "metrics/compiler.hpp"
#include "metrics/frame.hpp"
#include "metrics/metric_value.hpp"

namespace ridge {

struct MetricRequest {
  Compiled metric;
  std::optional<Compiled> peak;
  bool with_distribution = false;  // Quartiles and standard deviation, which cost more.
};

// The value of each request (outer index) for each group (inner index). Where passes were rotated,
// the dispatches of one class must be next to each other in `grouping`.
std::vector<std::vector<MetricValue>> EvaluateMetrics(const Workload& workload,
                                                      const CounterIndex& counters,
                                                      const Program& program, Grouping grouping,
                                                      std::span<const MetricRequest> requests);

}  // namespace ridge
