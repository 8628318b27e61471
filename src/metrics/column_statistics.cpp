#include "metrics/column_statistics.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/statistics.hpp"

namespace ridge {

void SetMeanAndRange(std::span<const double> values, std::span<const double> weights,
                     MetricValue& result) {
  double numerator = 0;
  double denominator = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    if (!std::isfinite(value)) continue;
    const double weight = std::isfinite(weights[row]) ? std::abs(weights[row]) : 1;
    numerator += value * weight;
    denominator += weight;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  if (lowest > highest) return;
  result[Statistic::kMin] = lowest;
  result[Statistic::kMax] = highest;
  // Only rounding can take a weighted mean out of the range.
  const double mean = denominator > 0 ? numerator / denominator : std::midpoint(lowest, highest);
  result[Statistic::kAvg] = std::clamp(mean, lowest, highest);
}

void SetDistribution(std::span<const double> values, std::span<const uint32_t> counts,
                     MetricValue& result) {
  std::vector<double> known;
  known.reserve(counts.empty() ? values.size() : std::reduce(counts.begin(), counts.end()));
  for (size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) continue;
    known.push_back(values[row]);
    if (!counts.empty()) known.insert(known.end(), counts[row] - 1, values[row]);
  }
  if (known.empty()) return;

  const auto count = static_cast<double>(known.size());
  const double mean = std::reduce(known.begin(), known.end()) / count;
  const double squares = std::transform_reduce(known.begin(), known.end(), 0.0, std::plus(),
                                               [&](double x) { return (x - mean) * (x - mean); });
  if (count > 1) result[Statistic::kStddev] = std::sqrt(squares / (count - 1));
  const auto [q1, median, q3] = Quartiles(known);
  result[Statistic::kQ1] = q1;
  result[Statistic::kMedian] = median;
  result[Statistic::kQ3] = q3;
}

}  // namespace ridge
