#pragma once

#include "analysis/compare/comparison.hpp"

namespace ridge {

// Gives each pair of detailed kernels the indicators that moved. Where kernels whose cycles stayed
// the same all changed in time, it puts that down to the clock and judges again without it.
void ExplainChanges(const Catalog& catalog, const Analysis& baseline, const Analysis& current,
                    Comparison& comparison);

}  // namespace ridge
