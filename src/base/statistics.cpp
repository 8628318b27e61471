#include "base/statistics.hpp"

#include <algorithm>
#include <cassert>

namespace ridge {

double Quantile(std::span<double> values, double fraction) {
  assert(!values.empty());
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto index = static_cast<std::ptrdiff_t>(position);
  const auto below = values.begin() + index;
  std::nth_element(values.begin(), below, values.end());
  const double remainder = position - static_cast<double>(index);
  if (remainder == 0) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return *below + (above - *below) * remainder;
}

}  // namespace ridge
