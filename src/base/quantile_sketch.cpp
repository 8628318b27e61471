#include "base/quantile_sketch.hpp"

#include <cmath>

namespace ridge {
namespace {

constexpr double kGrowth = 1.01;  // Stored bins depend on it.

}  // namespace

void QuantileSketch::Add(double value) {
  ++bins_[static_cast<int32_t>(std::lround(std::log(value) / std::log(kGrowth)))];
}

double QuantileSketch::ValueOf(int32_t bin) { return std::pow(kGrowth, bin); }

double QuantileSketch::ValueAt(uint64_t position) const {
  for (const auto& [bin, count] : Bins()) {
    if (position < count) return ValueOf(bin);
    position -= count;
  }
  return NAN;
}

double QuantileSketch::Quantile(double fraction) const {
  uint64_t total = 0;
  for (const auto& [bin, count] : bins_) total += count;
  if (total == 0) return NAN;
  const double position = fraction * static_cast<double>(total - 1);
  return std::lerp(ValueAt(static_cast<uint64_t>(position)),
                   ValueAt(static_cast<uint64_t>(std::ceil(position))),
                   position - std::floor(position));
}

}  // namespace ridge
