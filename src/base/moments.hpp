#pragma once

#include <cmath>

namespace ridge {

// Welford's running mean and variance, which is exact while all values are equal. Leaves out NaN.
class Moments {
 public:
  void Add(double value) {
    if (std::isnan(value)) return;
    const double step = value - mean_;
    mean_ += step / ++count_;
    squares_ += step * (value - mean_);
  }

  [[nodiscard]] double Count() const { return count_; }
  [[nodiscard]] double Mean() const { return count_ > 0 ? mean_ : NAN; }
  // Of the sample; 0 for fewer than two values.
  [[nodiscard]] double Variance() const { return count_ > 1 ? squares_ / (count_ - 1) : 0; }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace ridge
