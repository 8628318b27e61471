#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/workload/workload.hpp"

// A family is the launches of one kernel with one shape, in one process on one GPU.
namespace ridge {

// What hints at the work that a launch did.
struct LaunchEvidence {
  uint64_t arguments = 0;
  uint64_t buffers = 0;
  uint64_t passes = 0;  // A bit for each pass that counted it.
  double instructions = kUnknown;
  double duration_ns = kUnknown;
};

// A label for each launch, from 0 and without gaps: equal labels mean the same work.
std::vector<uint32_t> SplitFamily(std::span<const LaunchEvidence> launches);

}  // namespace ridge
