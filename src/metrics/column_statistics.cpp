#include "metrics/column_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "base/statistics.hpp"

namespace ridge {
namespace {

void SetDistributionOfRuns(std::span<const double> values, std::span<const uint32_t> counts,
                           MetricValue& result) {
  std::vector<std::pair<double, double>> runs;  // A value, and how often it occurs.
  double count = 0;
  double sum = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) continue;
    if (runs.empty() || runs.back().first != values[row]) runs.emplace_back(values[row], 0);
    runs.back().second += counts[row];
    count += counts[row];
    sum += values[row] * counts[row];
  }
  if (runs.empty()) return;
  std::ranges::sort(runs);
  double squares = 0;
  double so_far = 0;
  for (auto& [value, times] : runs) {
    squares += times * (value - sum / count) * (value - sum / count);
    times = so_far += times;
  }
  if (count > 1) result[Statistic::kStddev] = std::sqrt(squares / (count - 1));
  const auto at = [&](double rank) {
    return std::ranges::upper_bound(runs, rank, {}, &std::pair<double, double>::second)->first;
  };
  for (const auto& [statistic, fraction] :
       {std::pair(Statistic::kQ1, 0.25), {Statistic::kMedian, 0.5}, {Statistic::kQ3, 0.75}}) {
    const double rank = fraction * (count - 1);
    result[statistic] =
        std::lerp(at(std::floor(rank)), at(std::ceil(rank)), rank - std::floor(rank));
  }
}

}  // namespace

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
  if (!counts.empty()) return SetDistributionOfRuns(values, counts, result);
  std::vector<double> known(values.begin(), values.end());
  std::erase_if(known, [](double value) { return !std::isfinite(value); });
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
