#pragma once

#include <string>
#include <vector>

#include "metrics/catalog.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

struct MetricChoice {
  std::vector<std::string> block_tokens;  // As `-b` takes them. None: the Speed-of-Light metrics.
  Normalization normalization = Normalization::kPerKernel;
};

struct MetricColumn {
  std::string name;
  int instance = 0;
  std::string heading;  // With the instance and the unit.
  // For each dispatch; unknown unless the inputs were measured for that very one.
  std::vector<double> values;
};

// Formulas and peaks belong to one architecture and model.
std::vector<std::vector<DispatchIndex>> DispatchesByKindOfGpu(const Workload& workload);

// The chosen metrics that the workload has counters for. Its devices must have been completed.
std::vector<MetricColumn> EvaluatePerDispatch(const Catalog& catalog, const Workload& workload,
                                              const MetricChoice& choice);

}  // namespace ridge
