#pragma once

#include <cstdint>
#include <span>

#include "store/workload/workload.hpp"

namespace ridge {

// Sets each dispatch's `launch_class`, and `class_count`, so that a class holds launches that do
// the same work and their counters may be combined. It goes by kernel, shape, GPU and process, then
// by whichever of these the workload has: argument hash, sentinel counter, duration, position in a
// loop. A launch that resembles no counted one gets a class without counters.
//
// `buffer_hashes`, if given, tell for each dispatch which buffers it was passed.
void AssignLaunchClasses(Workload& workload, std::span<const uint64_t> buffer_hashes = {});

}  // namespace ridge
