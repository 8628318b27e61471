#pragma once

#include <optional>

#include "analysis/kernels/add_metrics.hpp"

// A long trace has more launches than fit in memory, and is analysed from each kernel's totals.
// An excerpt of its launches gives back most of what those lack.
namespace ridge {

// Reads the trace behind `analysis` once more, if only its totals were kept. Every time stays that
// of all launches, and the histogram, the extremes and the `top_count` longest are added. But the
// subjects hold only the first `first_count` launches and the first thousand of each kernel, so the
// metrics and the findings on kernels are estimates. Throws Error.
void AddExcerpt(const Catalog& catalog, const MetricOptions& options, size_t first_count,
                size_t top_count, Analysis& analysis);

// Nothing unless the subject holds only some of its launches.
std::optional<Estimate> EstimateOfExcerpt(const Workload& workload, const Subject& subject);

}  // namespace ridge
