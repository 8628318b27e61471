#pragma once

#include <span>
#include <vector>

#include "store/timer/pieces.hpp"

namespace ridge::timer {

// Shares one counter's `values`, one for each sample, among the items, by the rates of their kinds
// that fit best. `fixed` has the rate of each kind, or NaN where that is to be fitted.
std::vector<double> FitAmounts(const Pieces& cut, std::span<const double> values,
                               std::span<const double> fixed);

}  // namespace ridge::timer
