#pragma once

#include <optional>

#include "analysis/compare/comparison.hpp"

// The steps of a comparison that follow the pairing of kernels, in their order.
namespace ridge {

// Given the comparison's pairs, sets `total`, `account` and `like_launches`, without verdicts.
void CompareTotals(const Analysis& baseline, const Analysis& current, Comparison& comparison);

// The main phase of the GPU on which it is longest, without a verdict. Nothing unless both sides
// have a timeline with GPU work. `total` is their selected GPU time.
std::optional<WholeTime> CompareWallTimes(const Analysis& baseline, const Analysis& current,
                                          const WholeTime& total);

// Gives each pair of detailed kernels the indicators that moved. Where kernels whose cycles stayed
// the same all changed in time, it puts that down to the clock and judges again without it.
void ExplainChanges(const Catalog& catalog, const Analysis& baseline, const Analysis& current,
                    Comparison& comparison);

}  // namespace ridge
