#pragma once

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {

// To six digits, unless it is whole. Figures for single channels and changes are most of
// an offline file, and the digits that nobody reads are most of those.
inline double Shortened(double number) {
  if (number == std::floor(number) || std::isnan(number)) return number;
  return ParseNumber(Format("{:.6g}", number)).value_or(number);
}

}  // namespace ridge
