#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ridge::collector {

// What counting adds to a program on one back end.
struct Costs {
  int64_t launch_ns = 0;
  // Where this is not 0, launches are counted in blocks and the passes only go round.
  int64_t pass_change_ns = 0;
  // How often each pass is read for the same work. More than once pays only if it costs nothing.
  uint8_t readings = 1;
};

// From docs/collection-cost.md.
inline constexpr Costs kCudaCosts{.launch_ns = 1'000'000, .pass_change_ns = 16'000'000};
// An estimate. The SDK takes another pass for each launch.
inline constexpr Costs kRocmCosts{.launch_ns = 1'000'000};
inline constexpr Costs kVulkanCosts{.readings = 4};

// All that the policy knows of the plan, the user's options and the back end.
struct Terms {
  struct Pass {
    size_t runs = 1;          // Of the kernel. If it takes several, only replay can read it.
    bool shows_work = false;  // It gives the launch's time and, if any pass does, instructions.
  };
  enum class Replay : uint8_t { kNever, kNewWork, kWhateverLacksAPass };

  Costs costs;
  std::vector<Pass> passes;  // The most useful first.
  size_t summary_passes = 0;
  Replay replay = Replay::kNever;
};

}  // namespace ridge::collector
