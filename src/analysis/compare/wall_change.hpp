#pragma once

#include <optional>

#include "analysis/compare/comparison.hpp"

namespace ridge {

// The main phase of the GPU on which it is longest, without a verdict. Nothing unless both sides
// have a timeline with GPU work. `total` is their selected GPU time.
std::optional<WholeTime> CompareWallTimes(const Analysis& baseline, const Analysis& current,
                                          const WholeTime& total);

}  // namespace ridge
