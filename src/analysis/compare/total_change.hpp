#pragma once

#include "analysis/compare/comparison.hpp"

namespace ridge {

// Given the comparison's pairs, sets `total`, `account` and `like_launches`, without verdicts.
void CompareTotals(const Analysis& baseline, const Analysis& current, Comparison& comparison);

}  // namespace ridge
