#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace ridge {

// A raw input of a metric, over the selected dispatches.
struct InputTrace {
  std::string name;
  MetricValue value;
  std::string origin;   // The passes that hold it, or what else it comes from.
  size_t measured = 0;  // Selected dispatches that have it.
  bool is_per_dispatch = true;
};

struct MetricTrace {
  MetricValue value;
  std::vector<InputTrace> inputs;
};

// Works out one metric for the whole selection, along with everything that goes into it.
MetricTrace TraceMetric(const Catalog& catalog, const Analysis& analysis, const Entry& entry,
                        Normalization normalization);

}  // namespace ridge
