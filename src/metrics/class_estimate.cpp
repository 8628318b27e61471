#include "metrics/class_estimate.hpp"

#include <algorithm>

#include "metrics/column_arithmetic.hpp"
#include "metrics/column_statistics.hpp"

namespace ridge {
namespace {

// The metric's mean for each group, with the input `nudged` raised by its standard deviation.
std::vector<double> Means(const Program& program, const ClassFrame& classes, const Compiled& metric,
                          std::optional<NodeId> nudged) {
  const ColumnArithmetic arithmetic(program, classes.Launches().size(), [&](NodeId input) {
    const ClassFrame::Samples& samples = classes.SamplesOf(input);
    Column column = samples.mean;
    if (input == nudged) {
      std::ranges::transform(column, samples.deviation, column.begin(), std::plus());
    }
    return column;
  });
  std::vector<Column> columns = arithmetic.Evaluate({{metric.value, metric.weight}});
  Column& weights = columns[1];
  for (size_t row = 0; row < weights.size(); ++row) {
    weights[row] *= static_cast<double>(classes.Launches()[row].count);
  }

  std::vector<double> means;
  for (const Span group : classes.Groups()) {
    MetricValue value;
    SetMeanAndRange(std::span(columns[0]).subspan(group.begin, group.Size()),
                    std::span(weights).subspan(group.begin, group.Size()), value);
    means.push_back(value[Statistic::kAvg]);
  }
  return means;
}

// For each class, how often the least-sampled of `inputs` was counted.
Column FewestSamples(const ClassFrame& classes, std::span<const NodeId> inputs) {
  Column fewest(classes.Launches().size(), HUGE_VAL);
  for (const NodeId input : inputs) {
    std::ranges::transform(fewest, classes.SamplesOf(input).count, fewest.begin(),
                           [](double a, double b) { return std::min(a, b); });
  }
  return fewest;
}

}  // namespace

std::vector<MetricValue> EstimateFromClasses(const Program& program, const ClassFrame& classes,
                                             const Compiled& metric) {
  const std::vector<NodeId> inputs = program.InputsOf(metric.value);
  std::vector<NodeId> counters = inputs;
  std::erase_if(counters, [&](NodeId input) { return !program.InputAt(input).IsCounter(); });

  const std::vector<double> means = Means(program, classes, metric, std::nullopt);
  std::vector<double> shifts(means.size());
  for (const NodeId counter : counters) {
    const std::vector<double> nudged = Means(program, classes, metric, counter);
    for (size_t i = 0; i < means.size(); ++i)
      shifts[i] = std::hypot(shifts[i], nudged[i] - means[i]);
  }

  const Column samples = FewestSamples(classes, counters);
  const Column samples_of_all = FewestSamples(classes, inputs);
  std::vector<MetricValue> values(means.size());
  for (size_t i = 0; i < means.size(); ++i) {
    EstimateTally tally;
    for (size_t row = classes.Groups()[i].begin; row < classes.Groups()[i].end; ++row) {
      tally.all += classes.Launches()[row];
      if (samples_of_all[row] == 0) continue;
      tally.samples += static_cast<size_t>(samples[row]);
      tally.covered += classes.Launches()[row];
    }
    values[i][Statistic::kAvg] = means[i];
    values[i].estimate = tally.Result();
    values[i].estimate->spread = means[i] == 0 ? 0 : shifts[i] / std::abs(means[i]);
  }
  return values;
}

std::vector<size_t> CountCompleteClasses(const ClassFrame& classes,
                                         std::span<const NodeId> inputs) {
  const Column samples = FewestSamples(classes, inputs);
  std::vector<size_t> counts;
  for (const Span group : classes.Groups()) {
    counts.push_back(std::ranges::count_if(std::span(samples).subspan(group.begin, group.Size()),
                                           [](double count) { return count > 0; }));
  }
  return counts;
}

}  // namespace ridge
