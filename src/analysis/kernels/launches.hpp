#pragma once

#include <functional>
#include <span>

#include "analysis/analysis.hpp"

namespace ridge {

// A selected dispatch, with what its indices lead to.
struct SelectedLaunch {
  const Dispatch& dispatch;
  const KernelAnalysis& kernel;
  const LaunchShape& shape;
};

// Gives `dispatches` of the analysis in their order.
void ForEachLaunch(const Analysis& analysis, std::span<const DispatchIndex> dispatches,
                   const std::function<void(const SelectedLaunch&)>& take);

// Gives all that are selected, in launch order. Where only a long trace's totals were kept, it
// reads the trace again and holds none of them. Throws Error.
void ForEachLaunch(const Analysis& analysis,
                   const std::function<void(const SelectedLaunch&)>& take);

}  // namespace ridge
