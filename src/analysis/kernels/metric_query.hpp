#pragma once

#include <span>
#include <vector>

#include "analysis/analysis.hpp"
#include "metrics/evaluator.hpp"

namespace ridge {

// Evaluates metrics that no table need show, for any sets of an analysis's dispatches.
class MetricQuery {
 public:
  MetricQuery(const Catalog& catalog, const Analysis& analysis);

  // Each of these returns the number by which to find its results.
  size_t AddMetric(std::string_view name);
  size_t AddFormula(const Formula& formula);
  size_t Add(const MetricRequest& request);

  // Sets must not overlap.
  void Run(std::span<const std::span<const DispatchIndex>> sets);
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
