#pragma once

#include <span>
#include <string>
#include <vector>

#include "record/session.hpp"
#include "store/native/recorded_runs.hpp"

// What the runs of a workload have not counted yet.
namespace ridge::collect {

struct Gaps {
  struct Kernel {
    std::string name;
    double share_of_time = 0;  // In its classes that lack passes.
  };
  std::vector<Kernel> kernels;  // Those that matter, largest share first.

  // For another run to fill them with.
  record::Plan plan;
  std::vector<record::Target> targets;

  size_t target_launches = 0;
  size_t missing_readings = 0;  // Over those classes and passes.
  double complete_share = 0;    // Of all GPU time.
  // Something was counted, or else no note says why not.
  bool can_be_filled = false;
};

// With `by_replay`, one launch of each class is a target; otherwise one for each missing pass.
Gaps FindGaps(std::span<const native::RecordedRun> runs, bool by_replay);

// All passes of the runs, each once.
record::Plan JointPlan(std::span<const native::RecordedRun> runs);

// Throws Error if `later` ran other code than `earlier` did.
void CheckSameCode(std::span<const native::RecordedRun> earlier, const native::RecordedRun& later);

}  // namespace ridge::collect
