#pragma once

#include <functional>
#include <string>

#include "analysis/kernels/add_metrics.hpp"

namespace ridge {

struct LaunchMetric {
  const Dispatch& dispatch;
  const Entry& entry;
  double value = kUnknown;
  bool is_estimate = false;  // It was not counted for this launch, and is that of its class.
};

// The known values of the chosen metrics, one metric at a time, for each selected launch. Tables
// with a row for each channel, engine or compute unit are left out.
void ForEachLaunchMetric(const Catalog& catalog, const Analysis& analysis,
                         const MetricOptions& options,
                         const std::function<bool(const std::string& name)>& wants,
                         const std::function<void(const LaunchMetric&)>& take);

}  // namespace ridge
