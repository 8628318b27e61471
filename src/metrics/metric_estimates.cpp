#include "metrics/metric_estimates.hpp"

#include <algorithm>

#include "metrics/column_arithmetic.hpp"
#include "metrics/column_statistics.hpp"
#include "select/timer_columns.hpp"

namespace ridge {
namespace {

// Beyond this part of its time, a figure is marked as shared.
constexpr double kShareThatIsShared = 0.25;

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
    SetMeanAndRange(group.Of(columns[0]), group.Of(weights), value);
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

// Whether one of `inputs` has that mark in the class.
bool IsMarked(const ClassFrame& classes, std::span<const NodeId> inputs, size_t row,
              std::vector<bool> ClassFrame::Samples::*mark) {
  return std::ranges::any_of(inputs, [&](NodeId input) {
    const std::vector<bool>& marks = classes.SamplesOf(input).*mark;
    return !marks.empty() && marks[row];
  });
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
  std::vector<NodeId> scaled = counters;
  std::erase_if(scaled,
                [&](NodeId input) { return !IsScaledColumn(program.InputAt(input).counter); });
  std::vector<MetricValue> values(means.size());
  for (size_t i = 0; i < means.size(); ++i) {
    EstimateTally tally;
    double shared_ns = 0;
    bool is_scaled = false;
    for (size_t row = classes.Groups()[i].begin; row < classes.Groups()[i].end; ++row) {
      tally.all += classes.Launches()[row];
      if (samples_of_all[row] == 0) continue;
      if (!IsMarked(classes, counters, row, &ClassFrame::Samples::is_lent))
        tally.samples += static_cast<size_t>(samples[row]);
      if (IsMarked(classes, counters, row, &ClassFrame::Samples::is_shared))
        shared_ns += classes.Launches()[row].time_ns;
      is_scaled |= IsMarked(classes, scaled, row, &ClassFrame::Samples::is_lent);
      tally.covered += classes.Launches()[row];
    }
    values[i][Statistic::kAvg] = means[i];
    values[i].estimate = tally.Result();
    values[i].estimate->spread = means[i] == 0 ? 0 : shifts[i] / std::abs(means[i]);
    values[i].estimate->is_shared = shared_ns > kShareThatIsShared * tally.covered.time_ns;
    values[i].estimate->is_scaled = is_scaled;
  }
  return values;
}

std::vector<size_t> CountCompleteClasses(const ClassFrame& classes,
                                         std::span<const NodeId> inputs) {
  const Column samples = FewestSamples(classes, inputs);
  std::vector<size_t> counts;
  for (const Span group : classes.Groups()) {
    counts.push_back(group.Size() - std::ranges::count(group.Of(samples), 0));
  }
  return counts;
}

std::optional<Estimate> EstimateFromTotals(const Workload& workload, const CounterIndex& counters,
                                           const Program& program, std::span<const NodeId> inputs,
                                           std::span<const DispatchIndex> dispatches) {
  std::vector<const std::vector<JobTotals::Basis>*> bases;
  for (const NodeId node : inputs) {
    for (const CounterIndex::Place& place : counters.Find(program.InputAt(node).counter)) {
      bases.push_back(&workload.totals->bases[place.column - workload.passes[0].counters.data()]);
    }
  }
  EstimateTally tally;
  for (const DispatchIndex index : dispatches) {
    const Dispatch& sum = workload.dispatches[index];
    const JobTotals::KernelLaunches& kernel = workload.totals->kernels[sum.kernel];
    const size_t timed = kernel.count - kernel.gaps.untimed;
    JobTotals::Basis least{timed, timed, std::isnan(sum.duration_ns) ? 0 : sum.duration_ns};
    tally.all += {kernel.count, timed, least.time_ns};
    for (const std::vector<JobTotals::Basis>* of_counter : bases) {
      const JobTotals::Basis& basis = (*of_counter)[sum.kernel];
      least = {std::min(least.samples, basis.samples), std::min(least.launches, basis.launches),
               std::min(least.time_ns, basis.time_ns)};
    }
    tally.samples += least.samples;
    tally.covered += {least.launches, least.launches, least.time_ns};
  }
  if (tally.samples == tally.all.count) return std::nullopt;
  return tally.Result();
}

}  // namespace ridge
