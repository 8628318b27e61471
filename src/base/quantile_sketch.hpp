#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

namespace ridge {

// Counts positive values in bins that grow by 1%, so that any quantile is known within 0.5%.
// Sketches merge exactly: add the bins of one to the other.
class QuantileSketch {
 public:
  void Add(double value);
  void AddBin(int32_t bin, uint64_t count) { bins_[bin] += count; }

  [[nodiscard]] std::map<int32_t, uint64_t> Bins() const { return {bins_.begin(), bins_.end()}; }
  // What a bin stands for.
  static double ValueOf(int32_t bin);
  // Interpolated as Quantile does. NaN if nothing was added.
  [[nodiscard]] double Quantile(double fraction) const;

 private:
  [[nodiscard]] double ValueAt(uint64_t position) const;

  std::unordered_map<int32_t, uint64_t> bins_;
};

}  // namespace ridge
