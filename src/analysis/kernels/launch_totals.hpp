#pragma once

#include <span>
#include <vector>

#include "analysis/kernels/metric_query.hpp"

namespace ridge {

// A count, such as operations or bytes, over all of some launches.
struct LaunchTotal {
  double value = kUnknown;
  double described = kUnknown;  // The part of it from launches that are like counted ones.
  double undescribed_ns = 0;    // The time of the other launches.
  std::optional<Missing> missing;
  std::optional<Estimate> estimate;
};

// For each set (outer index), the total of each of the query's metrics, which are counts. Launches
// that are like no counted one are taken to run at the rate of those closest to them in length.
std::vector<std::vector<LaunchTotal>> TotalsOverLaunches(
    const Workload& workload, MetricQuery& query, size_t metrics,
    std::span<const std::span<const DispatchIndex>> sets);

}  // namespace ridge
