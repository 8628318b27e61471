#pragma once

#include <optional>
#include <span>

#include "metrics/counter_index.hpp"
#include "metrics/estimate.hpp"
#include "metrics/program.hpp"

namespace ridge {

// What a metric of `inputs` rests on in a workload of totals, each of whose dispatches is a kernel.
// Nothing if every launch counted them all.
std::optional<Estimate> EstimateFromTotals(const Workload& workload, const CounterIndex& counters,
                                           const Program& program, std::span<const NodeId> inputs,
                                           std::span<const DispatchIndex> dispatches);

}  // namespace ridge
