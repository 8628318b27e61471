#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/kernels/metric_query.hpp"

namespace ridge {

struct NamedFormula {
  std::string name;
  std::string text;
};

// A metric's "value" and "peak" on one chip, then the terms that those use.
std::vector<NamedFormula> FormulasOf(const Catalog& catalog, const std::string& metric,
                                     const Lineage& lineage);

// A raw input of a metric, over the selected dispatches.
struct InputTrace {
  std::string name;
  MetricValue value;
  std::string origin;   // The passes that hold it, or what else it comes from.
  size_t measured = 0;  // Selected dispatches that have it.
  bool is_per_dispatch = true;
};

// Whose inputs are wanted of a metric that has both counted launches and timer samples.
enum class Way : uint8_t { kEither, kCounted, kTimer };

// Finds the inputs of any number of metrics, and works out each of them once.
class InputTracer {
 public:
  InputTracer(const Catalog& catalog, const Analysis& analysis);

  // Returns the places of the metric's inputs in what Trace gives.
  std::vector<size_t> Add(const std::string& metric, int instance, Normalization normalization,
                          Way way = Way::kEither);

  // Every input, for each of the sets. Those must not overlap.
  std::vector<std::vector<InputTrace>> Trace(std::span<const std::span<const DispatchIndex>> sets);

 private:
  using InputOrFact = std::variant<Input, std::string>;
  size_t PlaceOf(const InputOrFact& input);

  const Catalog& catalog_;
  const Analysis& analysis_;
  const Lineage lineage_;
  MetricQuery query_;
  std::map<InputOrFact, size_t> places_;
  std::map<size_t, size_t> results_;  // For the place of each Input, its number in the query.
};

struct MetricTrace {
  MetricValue value;
  std::vector<InputTrace> inputs;
};

// Works out one metric for the whole selection, along with everything that goes into it.
MetricTrace TraceMetric(const Catalog& catalog, const Analysis& analysis, const Entry& entry,
                        Normalization normalization);

}  // namespace ridge
