#include "metrics/totals_estimate.hpp"

#include <algorithm>

namespace ridge {

std::optional<Estimate> EstimateFromTotals(const Workload& workload, const CounterIndex& counters,
                                           const Program& program, std::span<const NodeId> inputs,
                                           std::span<const DispatchIndex> dispatches) {
  std::vector<const std::vector<JobTotals::Basis>*> bases;
  for (const NodeId node : inputs) {
    for (const CounterIndex::Place& place : counters.Find(program.InputAt(node).counter)) {
      bases.push_back(&workload.totals->bases[place.column - workload.passes[0].counters.data()]);
    }
  }
  EstimateTally tally;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& sum = workload.dispatches[index];
    const JobTotals::KernelLaunches& kernel = workload.totals->kernels[sum.kernel];
    const size_t timed = kernel.count - kernel.gaps.untimed;
    JobTotals::Basis least{timed, timed, std::isnan(sum.duration_ns) ? 0 : sum.duration_ns};
    tally.all += {kernel.count, timed, least.time_ns};
    for (const std::vector<JobTotals::Basis>* of_counter : bases) {
      const JobTotals::Basis& basis = (*of_counter)[sum.kernel];
      least = {std::min(least.samples, basis.samples), std::min(least.launches, basis.launches),
               std::min(least.time_ns, basis.time_ns)};
    }
    tally.samples += least.samples;
    tally.covered += {least.launches, least.launches, least.time_ns};
  }
  if (tally.samples == tally.all.count) return std::nullopt;
  return tally.Result();
}

}  // namespace ridge
