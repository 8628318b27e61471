#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "record/records.hpp"

namespace ridge::collect {

using Counters = std::vector<std::string>;

// Counters that should be read in one pass, if they fit.
struct CounterGroup {
  Counters counters;
  bool for_summary = false;
  bool for_focus = false;  // Such groups come first, and no other joins their passes.
};

struct PassRules {
  // How many runs of a kernel reading these together takes; 0 if the chip lacks one of them.
  std::function<size_t(const Counters&)> count_runs;
  // What a pass is started with: the first of these that leaves room for its first counters.
  std::vector<Counters> companions;
  // For a counter that fits beside none of those. A group is split rather than given these.
  std::vector<Counters> lesser_companions;
  // The pass that starts with this counter takes its like from every group, and from those after
  // the focus too. CUPTI accepts two passes of patched code, and then mixes up their values.
  std::string sole_companion;
};

struct Planned {
  record::Plan plan;
  Counters unknown;  // Not on this chip, and left out.
};

// Packs groups into passes, in order, each into the first pass with room. The first pass always has
// the first companions. Counters that take several runs come last, in passes of their own.
Planned PlanPasses(const std::vector<CounterGroup>& groups, const PassRules& rules);

// Both throw Error beyond the limit.
void CheckCounterCount(const std::vector<CounterGroup>& groups);
void CheckPassCount(const record::Plan& plan);

}  // namespace ridge::collect
