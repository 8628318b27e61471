#pragma once

#include <span>
#include <vector>

#include "analysis/analysis.hpp"
#include "metrics/evaluator.hpp"

namespace ridge {

// The per-channel columns of L2 counters.
struct Channels {
  int count = 1;
  // Above 1 where each column is the sum over that channel of all dies, as rocprof v1 recorded it.
  int dies_per_column = 1;
};

Channels ChannelsOf(const Device& device, const CounterIndex& counters);
InstanceCounts InstancesOf(const Device& device, const CounterIndex& counters);

// Evaluates metrics for any sets of the dispatches that ran on one kind of GPU.
class MetricQuery {
 public:
  MetricQuery(const Catalog& catalog, const Workload& workload, const Device& device);
  MetricQuery(const Catalog& catalog, const Analysis& analysis)
      : MetricQuery(catalog, *analysis.workload, analysis.device) {}

  // Each of these returns the number by which to find its results.
  size_t AddMetric(std::string_view name);
  size_t AddFormula(const Formula& formula);
  size_t Add(const MetricRequest& request);

  // Sets must not overlap.
  void Run(std::span<const std::span<const DispatchIndex>> sets);
  void RunGrouped(Grouping grouping);
  [[nodiscard]] const MetricValue& Result(size_t number, size_t set) const {
    return results_[number][set];
  }
  [[nodiscard]] std::span<const MetricValue> Results(size_t number) const {
    return results_[number];
  }

  Compiler& GetCompiler() { return compiler_; }
  [[nodiscard]] const CounterIndex& Counters() const { return counters_; }

 private:
  const Workload& workload_;
  CounterIndex counters_;
  Compiler compiler_;
  std::vector<MetricRequest> requests_;
  std::vector<std::vector<MetricValue>> results_;
};

}  // namespace ridge
