#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

// When two launches of one kernel and shape count as doing the same work. Collectors use it to
// decide what is still to be counted, and the analysis to decide whose counters may be combined.
namespace ridge {

// The sentinel is a launch's instruction count, read in every pass that has room for it.
inline constexpr std::string_view kSentinelCounter = "smsp__inst_executed.sum";
// The same count in a pass that patches the kernel's code.
inline constexpr std::string_view kPatchedSentinelCounter = "smsp__sass_inst_executed.sum";
inline constexpr std::string_view kDurationCounter = "gpu__time_duration.sum";

inline bool IsSentinel(std::string_view counter) {
  return counter == kSentinelCounter || counter == kPatchedSentinelCounter;
}

// How far two positive numbers may lie apart: a share of the smaller one, plus a constant.
struct Tolerance {
  double share = 0;
  double slack = 0;

  // An unknown number, NaN, contradicts nothing.
  [[nodiscard]] bool Allows(double a, double b) const {
    return !(std::abs(a - b) > share * std::min(a, b) + slack);
  }
};

// Polling loops move a cuBLAS GEMM's count by 0.002%, and by 0.12% when its code is patched.
inline constexpr Tolerance kSameInstructions{.share = 0.002};
// Kernels that wait for other blocks, as scans do, vary much more.
inline constexpr Tolerance kSimilarInstructions{.share = 0.04};

// In nanoseconds. Counting adds about a microsecond; clocks and cache contents do the rest.
inline constexpr Tolerance kSameDuration{.share = 0.05, .slack = 1500};
inline constexpr Tolerance kSimilarDuration{.share = 0.25, .slack = 3000};

}  // namespace ridge
