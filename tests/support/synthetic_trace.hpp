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

  // A profile counts every launch of its second and third steps, which takes kCountingNs each.
  enum class As { kTrace, kProfile, kProfileOfVersion1 };
  static constexpr int64_t kCountingNs = 300'000;

  uint64_t steps = 1;  // On each rank.
  int ranks = 1;
  As as = As::kTrace;

  // Makes the workload folder.
  void Write(const std::filesystem::path& folder) const;
};

}  // namespace ridge::test
