#include "analysis/kernels/launches.hpp"

#include "store/timeline/dispatches.hpp"

namespace ridge {
namespace {

// By KernelIndex; null for one that is not selected.
std::vector<const KernelAnalysis*> KernelsByIndex(const Analysis& analysis) {
  std::vector<const KernelAnalysis*> kernels(analysis.workload->kernels.size());
  for (const KernelAnalysis& kernel : analysis.kernels) kernels[kernel.kernel] = &kernel;
  return kernels;
}

}  // namespace

void ForEachLaunch(const Analysis& analysis, std::span<const DispatchIndex> dispatches,
                   const std::function<void(const SelectedLaunch&)>& take) {
  const std::vector<const KernelAnalysis*> kernels = KernelsByIndex(analysis);
  for (const DispatchIndex index : dispatches) {
    const Dispatch& dispatch = analysis.workload->dispatches[index];
    take({dispatch, *kernels[dispatch.kernel], analysis.workload->shapes[dispatch.shape]});
  }
}

void ForEachLaunch(const Analysis& analysis,
                   const std::function<void(const SelectedLaunch&)>& take) {
  if (!analysis.workload->totals) return ForEachLaunch(analysis, analysis.dispatches, take);
  if (!analysis.workload->timeline) return;
  // Kernels get the same indices as when the totals were made. A trace that is still being written
  // may have gained some since.
  const std::vector<const KernelAnalysis*> kernels = KernelsByIndex(analysis);
  Workload read;
  timeline::ReadDispatches(
      *analysis.workload->timeline, read, [&](const Dispatch& dispatch, const timeline::Event&) {
        if (dispatch.kernel >= kernels.size() || !kernels[dispatch.kernel]) return;
        take({dispatch, *kernels[dispatch.kernel], read.shapes[dispatch.shape]});
      });
}

}  // namespace ridge
