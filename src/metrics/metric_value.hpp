#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "metrics/estimate.hpp"
#include "metrics/statistic.hpp"

namespace ridge {

// A metric over some dispatches: statistics, or the reason why there are none.
struct MetricValue {
  std::optional<Missing> missing;
  std::optional<Estimate> estimate;

  MetricValue() { statistics_.fill(kUnknown); }
  double& operator[](Statistic statistic) { return statistics_[size_t(statistic)]; }
  double operator[](Statistic statistic) const { return statistics_[size_t(statistic)]; }
  [[nodiscard]] bool Has(Statistic statistic) const { return !std::isnan((*this)[statistic]); }

 private:
  std::array<double, kStatisticNames.size()> statistics_;
};

}  // namespace ridge
