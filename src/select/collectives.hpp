#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"

namespace ridge {

// Kernels that wait for their twins on other GPUs, and so must never run alone. Template arguments
// do not count, as ordinary kernels have the likes of `Allreduce<4>` among them.
inline constexpr std::string_view kKnownCollectives =
    "^[^<]*(nccl|rccl|nvshmem|rocshmem|mscclpp|deep_ep|cross_device_reduce|allreduce_fusion|"
    "(one|two)_?shot_?all_?reduce|multimem_|symmetric_memory)";

// Adds that pattern, to match in any letter case.
inline std::vector<std::string> WithKnownCollectives(std::vector<std::string> patterns) {
  patterns.push_back(Format("(?i){}", kKnownCollectives));
  return patterns;
}

}  // namespace ridge
