#include "metrics/evaluator.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "metrics/column_arithmetic.hpp"
#include "metrics/column_statistics.hpp"
#include "metrics/metric_estimates.hpp"
#include "select/timer_columns.hpp"

namespace ridge {
namespace {

using Values = std::vector<MetricValue>;  // One for each group.

// Measured values: formulas over a row per dispatch.
class Measurements : public DispatchFrame {
 public:
  Measurements(const Workload& workload, const CounterIndex& counters, const Program& program,
               Grouping grouping)
      : DispatchFrame(workload, counters, std::move(grouping)),
        arithmetic_(program, Rows(),
                    [this, &program](NodeId input) { return Load(program.InputAt(input)); }) {}

  void ShareAmong(std::span<const NodeId> roots) { arithmetic_.ShareAmong(roots); }

  [[nodiscard]] Values Evaluate(const Compiled& metric, bool with_distribution) const {
    std::vector<Column> columns = arithmetic_.Evaluate({{metric.value, metric.weight}});
    const std::vector<uint32_t>& counts = GetGrouping().counts;
    for (size_t row = 0; row < counts.size(); ++row) {
      columns[1][row] = (std::isfinite(columns[1][row]) ? columns[1][row] : 1) * counts[row];
    }
    Values values(Groups().size());
    for (size_t i = 0; i < values.size(); ++i) {
      const Span group = Groups()[i];
      SetMeanAndRange(group.Of(columns[0]), group.Of(columns[1]), values[i]);
      if (!with_distribution) continue;
      SetDistribution(group.Of(columns[0]), counts.empty() ? std::span(counts) : group.Of(counts),
                      values[i]);
    }
    return values;
  }

  // For each group, how many of its rows have all of `inputs`.
  [[nodiscard]] std::vector<size_t> CountComplete(std::span<const NodeId> inputs) const {
    const Column sum = SumOf(inputs);
    std::vector<size_t> counts;
    for (const Span group : Groups()) {
      counts.push_back(
          std::ranges::count_if(group.Of(sum), [](double x) { return !std::isnan(x); }));
    }
    return counts;
  }

  // Marks the values that leave out some dispatches for want of one of `inputs`.
  void MarkPartial(std::span<const NodeId> inputs, Values& values) const {
    const Column sum = SumOf(inputs);
    for (size_t i = 0; i < values.size(); ++i) {
      EstimateTally tally;
      for (size_t row = Groups()[i].begin; row < Groups()[i].end; ++row) {
        const size_t count = GetGrouping().CountAt(row);
        tally.all.Add(Durations()[row], count);
        if (!std::isnan(sum[row])) tally.covered.Add(Durations()[row], count);
      }
      tally.samples = tally.covered.count;
      if (tally.samples < tally.all.count) values[i].estimate = tally.Result();
    }
  }

 private:
  // Unknown in the rows that lack one.
  [[nodiscard]] Column SumOf(std::span<const NodeId> inputs) const {
    Column sum(Rows());
    for (const NodeId input : inputs) {
      std::ranges::transform(sum, arithmetic_.Evaluate({&input, 1}).front(), sum.begin(),
                             std::plus());
    }
    return sum;
  }

  ColumnArithmetic arithmetic_;
};

class Evaluator {
 public:
  Evaluator(const Workload& workload, const CounterIndex& counters, const Program& program,
            Grouping grouping, std::span<const Compiled> metrics)
      : workload_(workload),
        counters_(counters),
        program_(program),
        all_(workload, counters, program, Folded(workload, std::move(grouping))),
        grouping_(all_.GetGrouping()),
        groups_(grouping_.groups),
        may_lack_(program.Nodes().size()) {
    for (const Span group : groups_) times_.push_back(TimesOf(group));
    ParallelFor(may_lack_.size(), [&](size_t node) {
      may_lack_[node] =
          program.Nodes()[node].op == Op::kInput && all_.MayLack(program.InputAt(node));
    });
    if (workload.class_count > 0) {
      // A long run counts few of its launches, so counters are evaluated over those alone.
      counted_.emplace(workload, counters, program, CountedOnly(workload, grouping_));
      classes_.emplace(workload, counters, program, grouping_, metrics);
    }
    std::vector<NodeId> roots(metrics.size());
    std::ranges::transform(metrics, roots.begin(), &Compiled::value);
    (counted_ ? *counted_ : all_).ShareAmong(roots);
  }

  [[nodiscard]] Values Evaluate(const Compiled& metric, bool with_distribution) const {
    const std::vector<NodeId> inputs = program_.InputsOf(metric.value);
    if (inputs.empty()) return Constant(program_.Nodes()[metric.value].constant);
    const bool is_sampled = classes_ && std::ranges::any_of(inputs, [&](NodeId input) {
                              return program_.InputAt(input).IsCounter();
                            });
    const bool is_from_timer = std::ranges::any_of(
        inputs, [&](NodeId input) { return IsTimerColumn(program_.InputAt(input).counter); });
    Values values = (is_sampled ? *counted_ : all_).Evaluate(metric, with_distribution);
    if (is_sampled) {
      EstimateWhereUnmeasured(metric, inputs, is_from_timer, values);
    } else {
      MarkWhereUnmeasured(inputs, values);
    }
    for (size_t i = 0; is_from_timer && i < values.size(); ++i) {
      if (!values[i].estimate) values[i].estimate = Estimate{groups_[i].Size()};
      values[i].estimate->is_from_timer = true;
    }
    MarkBorrowedTimes(inputs, values);
    if (!std::ranges::all_of(values, [](const auto& each) { return each.Has(Statistic::kAvg); })) {
      ExplainGaps(inputs, is_sampled, values);
    }
    return values;
  }

 private:
  [[nodiscard]] std::optional<Estimate> TimesOf(Span group) const {
    if (grouping_.counts.empty()) return EstimateOfTimes(workload_, group.Of(grouping_.dispatches));
    size_t launches = 0;
    TimeGaps gaps;
    for (size_t row = group.begin; row < group.end; ++row) {
      TimeGaps own;
      own.Add(workload_.dispatches[grouping_.dispatches[row]]);
      const size_t count = grouping_.counts[row];
      gaps += {own.borrowed * count, own.untimed * count};
      launches += count;
    }
    return EstimateOfTimes(launches, gaps);
  }

  [[nodiscard]] Values Constant(double constant) const {
    MetricValue value;
    if (std::isfinite(constant)) {
      value[Statistic::kAvg] = constant;
    } else {
      value.missing = Missing::kNoActivity;
    }
    return Values(groups_.size(), value);
  }

  void EstimateWhereUnmeasured(const Compiled& metric, std::span<const NodeId> inputs,
                               bool is_from_timer, Values& values) const {
    const std::vector<size_t> measured = counted_->CountComplete(inputs);
    const Values estimates = EstimateFromClasses(program_, *classes_, metric);
    for (size_t i = 0; i < values.size(); ++i) {
      const bool is_whole = measured[i] == groups_[i].Size();
      if (!is_whole) values[i][Statistic::kAvg] = estimates[i][Statistic::kAvg];
      if (!is_whole || is_from_timer) values[i].estimate = estimates[i].estimate;
    }
  }

  void MarkWhereUnmeasured(std::vector<NodeId> inputs, Values& values) const {
    if (workload_.totals) {
      for (size_t i = 0; i < values.size(); ++i) {
        values[i].estimate = EstimateFromTotals(workload_, counters_, program_, inputs,
                                                groups_[i].Of(grouping_.dispatches));
      }
      return;
    }
    std::erase_if(inputs, [&](NodeId input) { return !may_lack_[input]; });
    if (!inputs.empty()) all_.MarkPartial(inputs, values);
  }

  // A rate is no measurement if its counters are and its time is not.
  void MarkBorrowedTimes(std::span<const NodeId> inputs, Values& values) const {
    const auto is_duration = [&](NodeId input) { return program_.InputAt(input).IsDuration(); };
    if (std::ranges::none_of(inputs, is_duration)) return;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!values[i].estimate) values[i].estimate = times_[i];
    }
  }

  void ExplainGaps(const std::vector<NodeId>& inputs, bool is_sampled, Values& values) const {
    const auto count_complete = [&](std::span<const NodeId> needed) {
      return is_sampled ? CountCompleteClasses(*classes_, needed) : all_.CountComplete(needed);
    };
    std::vector<NodeId> untimed = inputs;
    std::erase_if(untimed, [&](NodeId input) { return program_.InputAt(input).IsDuration(); });
    const std::vector<size_t> with_all_but_time = count_complete(untimed);
    const std::vector<size_t> with_all =
        untimed == inputs ? with_all_but_time : count_complete(inputs);

    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i].Has(Statistic::kAvg)) continue;
      values[i] = MetricValue();
      if (with_all_but_time[i] == 0) {
        values[i].missing = HasSuspect(inputs) ? Missing::kSuspect : Missing::kNotCollected;
      } else {
        values[i].missing = with_all[i] == 0 ? Missing::kNoDuration : Missing::kNoActivity;
      }
    }
  }

  [[nodiscard]] bool HasSuspect(std::span<const NodeId> inputs) const {
    return std::ranges::any_of(inputs, [&](NodeId node) {
      const Input& input = program_.InputAt(node);
      return std::ranges::any_of(counters_.Find(input.counter, input.pass),
                                 [](const auto& place) { return place.column->has_suspect; });
    });
  }

  const Workload& workload_;
  const CounterIndex& counters_;
  const Program& program_;
  Measurements all_;
  const Grouping& grouping_;
  const std::vector<Span>& groups_;
  std::vector<uint8_t> may_lack_;               // For each node.
  std::vector<std::optional<Estimate>> times_;  // For each group.
  std::optional<Measurements> counted_;
  std::optional<ClassFrame> classes_;
};

// One distinct formula, however many tables show it.
struct Job {
  bool with_distribution = false;
  Values values;
};

double TimeCoverage(const MetricValue& value) {
  return value.missing ? 0 : value.estimate.value_or(Estimate()).time_coverage;
}

// A launch that was counted alone has exact figures, so those stand unless they leave much out.
void TakeWhereBetter(const Values& by_timer, Values& values) {
  constexpr double kCoverageThatWillDo = 0.97;
  for (size_t i = 0; i < values.size(); ++i) {
    if (TimeCoverage(values[i]) < kCoverageThatWillDo * TimeCoverage(by_timer[i]))
      values[i] = by_timer[i];
  }
}

void SetPeak(const MetricValue& peak, MetricValue& value) {
  if (value.missing || !(peak[Statistic::kAvg] > 0)) return;
  if (!value.estimate) value.estimate = peak.estimate;
  value[Statistic::kPeak] = peak[Statistic::kAvg];
  value[Statistic::kPercentOfPeak] = 100 * value[Statistic::kAvg] / peak[Statistic::kAvg];
}

}  // namespace

std::vector<Values> EvaluateMetrics(const Workload& workload, const CounterIndex& counters,
                                    const Program& program, Grouping grouping,
                                    std::span<const MetricRequest> requests) {
  std::vector<Job> jobs;
  std::vector<Compiled> metrics;  // One for each job.
  std::map<std::pair<NodeId, NodeId>, size_t> job_of;
  const auto job_for = [&](const Compiled& metric) -> Job& {
    const auto [entry, is_new] = job_of.try_emplace({metric.value, metric.weight}, jobs.size());
    if (is_new) metrics.push_back(metric);
    return is_new ? jobs.emplace_back() : jobs[entry->second];
  };
  const auto ask = [&](const Compiled& metric, bool with_distribution) {
    job_for(metric).with_distribution |= with_distribution;
    if (const auto other = metric.ByTimer()) job_for(*other).with_distribution |= with_distribution;
  };
  const auto answer = [&](const Compiled& metric) {
    Values values = job_for(metric).values;
    if (const auto other = metric.ByTimer()) TakeWhereBetter(job_for(*other).values, values);
    return values;
  };
  for (const MetricRequest& request : requests) {
    if (request.metric.missing) continue;
    ask(request.metric, request.with_distribution);
    if (request.peak && !request.peak->missing) ask(*request.peak, false);
  }

  const size_t groups = grouping.groups.size();
  const Evaluator evaluator(workload, counters, program, std::move(grouping), metrics);
  ParallelFor(jobs.size(), [&](size_t i) {
    jobs[i].values = evaluator.Evaluate(metrics[i], jobs[i].with_distribution);
  });

  std::vector<Values> results;
  for (const MetricRequest& request : requests) {
    if (request.metric.missing) {
      MetricValue absent;
      absent.missing = request.metric.missing;
      results.emplace_back(groups, absent);
      continue;
    }
    Values& values = results.emplace_back(answer(request.metric));
    if (!request.peak || request.peak->missing) continue;
    const Values peaks = answer(*request.peak);
    for (size_t i = 0; i < values.size(); ++i) SetPeak(peaks[i], values[i]);
  }
  return results;
}

}  // namespace ridge
