#include "base/statistics.hpp"

#include <algorithm>
#include <cassert>

namespace ridge {

namespace {

// The first `sorted_up_to` values must already be the smallest.
double QuantileAbove(std::span<double> values, double fraction, std::ptrdiff_t& sorted_up_to) {
  assert(!values.empty());
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto index = static_cast<std::ptrdiff_t>(position);
  const auto below = values.begin() + index;
  std::nth_element(values.begin() + sorted_up_to, below, values.end());
  sorted_up_to = index;
  const double remainder = position - static_cast<double>(index);
  if (remainder == 0) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return *below + (above - *below) * remainder;
}

}  // namespace

double Quantile(std::span<double> values, double fraction) {
  std::ptrdiff_t sorted_up_to = 0;
  return QuantileAbove(values, fraction, sorted_up_to);
}

std::array<double, 3> Quartiles(std::span<double> values) {
  std::ptrdiff_t sorted_up_to = 0;
  return {QuantileAbove(values, 0.25, sorted_up_to), QuantileAbove(values, 0.5, sorted_up_to),
          QuantileAbove(values, 0.75, sorted_up_to)};
}

}  // namespace ridge
