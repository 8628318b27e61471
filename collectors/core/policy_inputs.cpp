#include "core/policy_inputs.hpp"

#include <algorithm>

#include "record/amd_counter.hpp"

namespace ridge::collector {

static_assert(PassSet().size() == record::kMostPasses);

Terms TermsOf(const record::Settings& settings, const Costs& costs) {
  Terms terms{.costs = costs, .summary_passes = settings.plan.summary_passes};
  if (settings.replay == record::Replay::kAuto) terms.replay = Terms::Replay::kNewWork;
  if (settings.replay == record::Replay::kAlways) terms.replay = Terms::Replay::kWhateverLacksAPass;
  for (const record::Pass& pass : settings.plan.passes) {
    // On AMD GPUs no slot is free for an instruction count, and time has to be enough.
    const bool shows_work = std::ranges::count(pass.counters, kSentinelCounter) > 0 ||
                            std::ranges::count(pass.counters, record::kAmdCycleCounter) > 0;
    terms.passes.push_back({1 + size_t{pass.extra_runs}, shows_work});
  }
  return terms;
}

}  // namespace ridge::collector
