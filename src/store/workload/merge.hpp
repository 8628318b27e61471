#pragma once

#include <vector>

#include "base/privacy.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// One workload from partial profiles of a program, of which there is at least one. Dispatches are
// paired as the passes of a run are, and take their ids and times from the first profile that has
// them. Every pass is kept, with the durations of its own run. The timeline is the first that
// any profile has, and the dispatches take their places on it.
//
// Throws Error if two profiles differ in chip, in their set of kernels, or in the grid and
// workgroup sizes that a kernel is launched with.
Workload MergeWorkloads(std::vector<Workload> profiles, Privacy privacy = Privacy::kShared);

}  // namespace ridge
