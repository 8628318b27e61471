#pragma once

#include <functional>
#include <optional>
#include <span>

#include "analysis/analysis.hpp"
#include "analysis/program/event_placer.hpp"

namespace ridge {

// A selected dispatch, with what its indices lead to.
struct SelectedLaunch {
  const Dispatch& dispatch;
  const KernelAnalysis& kernel;
  const LaunchShape& shape;
  // Only where all launches are given.
  std::optional<int64_t> at_ns;  // From the recording's start.
  timeline::Place place;
};

// Which parts of a place are wanted. Each takes a further reading of the timeline.
struct Placing {
  bool contexts = false;
  bool steps = false;
};

// Gives `dispatches` of the analysis in their order.
void ForEachLaunch(const Analysis& analysis, std::span<const DispatchIndex> dispatches,
                   const std::function<void(const SelectedLaunch&)>& take);

// Gives all that are selected, in launch order. Where only a long trace's totals were kept, it
// reads the trace again and holds none of them. Throws Error.
void ForEachLaunch(const Analysis& analysis, const std::function<void(const SelectedLaunch&)>& take,
                   Placing placing = {});

}  // namespace ridge
