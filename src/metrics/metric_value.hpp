#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "metrics/statistic.hpp"
#include "workload/workload.hpp"

namespace ridge {

// How far a value that comes from rotated passes can be trusted.
struct Estimate {
  size_t samples = 0;  // Launches that counted its least-sampled counter.
  // The relative change from moving each counter by its standard deviation within its class.
  double spread = 0;
  double coverage = 1;  // The share of the launches whose class has all its counters.
};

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
