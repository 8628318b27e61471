#pragma once

#include <cstdint>
#include <filesystem>

namespace ridge::test {

// An invented training run on an H100, with times that vary as real ones do. Each step is a range
// "step" of kEventsPerStep events: a copy, 496 launches of 80 kernels inside the ranges "forward"
// and "backward", a sync, and the levels of two counters.
struct SyntheticTrace {
  static constexpr uint64_t kEventsPerStep = 1000;
  static constexpr uint64_t kKernelsPerStep = 496;

  uint64_t steps = 1;  // On each rank.
  int ranks = 1;

  // Makes the workload folder.
  void Write(const std::filesystem::path& folder) const;
};

}  // namespace ridge::test
