#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/kernels/add_metrics.hpp"

// Metrics launch by launch.
namespace ridge {

struct MetricChoice {
  std::vector<std::string> block_tokens;  // As `-b` takes them. None: the Speed-of-Light metrics.
  Normalization normalization = Normalization::kPerKernel;
};

struct MetricColumn {
  std::string name;
  int instance = 0;
  std::string heading;         // With the instance and the unit.
  bool is_from_timer = false;  // Its values are then estimates.
  // For each dispatch; unknown unless the inputs were measured for that very one.
  std::vector<double> values;
};

// Formulas and peaks belong to one architecture and model.
std::vector<std::vector<DispatchIndex>> DispatchesByKindOfGpu(const Workload& workload);

// The chosen metrics that the workload has counters for. Its devices must have been completed.
std::vector<MetricColumn> EvaluatePerDispatch(const Catalog& catalog, const Workload& workload,
                                              const MetricChoice& choice);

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
