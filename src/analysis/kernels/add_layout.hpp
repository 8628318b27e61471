#pragma once

#include "analysis/kernels/add_metrics.hpp"

namespace ridge {

// The first step of AddMetrics by itself: it sets the layout, and evaluates nothing.
void AddLayout(const Catalog& catalog, const MetricOptions& options, Analysis& analysis);

}  // namespace ridge
