#include "analysis/explanation.hpp"

#include <set>

#include "analysis/metric_query.hpp"
#include "base/text.hpp"
#include "metrics/formula_names.hpp"

namespace ridge {
namespace {

// The catalog's names behind a metric, its peak and its normalisation.
std::vector<FormulaNames> NamesBehind(const Catalog& catalog, const Lineage& lineage,
                                      const std::string& name, Normalization normalization) {
  const MetricDefinition& metric = catalog.metrics.at(name);
  std::vector<const Formula*> formulas{metric.formula.For(lineage), metric.peak.For(lineage)};
  if (metric.normalize.Or(lineage, false)) {
    formulas.push_back(FindDefinition(catalog, lineage, Name(normalization)));
  }
  std::vector<FormulaNames> names;
  for (const Formula* formula : formulas) {
    if (!formula) continue;
    names.push_back(NamesUsedBy(*formula, catalog, lineage, Alternatives::kFirstOnThisChip));
  }
  return names;
}

// The inputs that were used or, for a metric without a value, that would have been.
std::vector<Input> InputsBehind(const MetricRequest& request, const Program& program,
                                const std::vector<FormulaNames>& names, int instance) {
  std::vector<Input> inputs;
  const auto add = [&](const Input& input) {
    if (std::ranges::count(inputs, input) == 0) inputs.push_back(input);
  };
  if (request.metric.missing) {
    for (const FormulaNames& each : names) {
      for (std::string counter : each.counters) {
        if (counter.ends_with(']')) {
          counter.insert(counter.size() - 1, std::to_string(std::max(instance, 0)));
        }
        add({.counter = counter});
      }
    }
    return inputs;
  }
  for (const NodeId node : program.InputsOf(request.metric.value)) add(program.InputAt(node));
  if (request.peak && !request.peak->missing) {
    for (const NodeId node : program.InputsOf(request.peak->value)) add(program.InputAt(node));
  }
  return inputs;
}

InputTrace TraceField(const Analysis& analysis, const Input& input) {
  InputTrace trace{.name = std::string(kDispatchFields[input.field]),
                   .origin = input.IsDuration() ? "timestamps" : "launch"};
  for (const DispatchIndex index : analysis.dispatches) {
    const Dispatch& dispatch = analysis.workload->dispatches[index];
    const bool lacks_own_time = dispatch.duration_from_class || std::isnan(dispatch.duration_ns);
    if (!input.IsDuration() || !lacks_own_time) ++trace.measured;
  }
  return trace;
}

InputTrace TraceCounter(const Analysis& analysis, const CounterIndex& counters,
                        const Input& input) {
  std::vector<bool> is_open(analysis.workload->dispatches.size());
  for (const DispatchIndex index : analysis.dispatches) is_open[index] = true;
  InputTrace trace{.name = input.counter};
  std::vector<std::string> passes;
  for (const CounterIndex::Place& place : counters.Find(input.counter, input.pass)) {
    const Pass& pass = analysis.workload->passes[place.pass];
    const size_t before = trace.measured;
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      if (!is_open[pass.dispatches[row]] || std::isnan(place.column->values[row])) continue;
      is_open[pass.dispatches[row]] = false;
      ++trace.measured;
    }
    const bool contributes = trace.measured > before || analysis.workload->class_count > 0;
    if (contributes && std::ranges::count(passes, pass.name) == 0) passes.push_back(pass.name);
  }
  trace.origin = Join(passes, ", ");
  return trace;
}

InputTrace TraceFact(const Device& device, const std::string& name) {
  InputTrace trace{.name = name, .origin = "system info", .is_per_dispatch = false};
  trace.value[Statistic::kAvg] = device.Fact(name).value_or(kUnknown);
  if (!trace.value.Has(Statistic::kAvg)) trace.value.missing = Missing::kNotCollected;
  return trace;
}

}  // namespace

MetricTrace TraceMetric(const Catalog& catalog, const Analysis& analysis, const Entry& entry,
                        Normalization normalization) {
  MetricQuery query(catalog, analysis);
  Compiler& compiler = query.GetCompiler();
  const MetricRequest request{compiler.Metric(entry.name, entry.instance, normalization),
                              compiler.Peak(entry.name, entry.instance, normalization)};
  const std::vector<FormulaNames> names =
      NamesBehind(catalog, catalog.LineageOf(analysis.device), entry.name, normalization);
  const std::vector<Input> inputs =
      InputsBehind(request, compiler.GetProgram(), names, entry.instance);
  for (const Input& input : inputs) query.Add({compiler.Raw(input)});
  const size_t metric = query.Add(request);
  query.Run({{analysis.dispatches}});

  MetricTrace trace{query.Result(metric, 0)};
  for (size_t i = 0; i < inputs.size(); ++i) {
    trace.inputs.push_back(inputs[i].IsCounter()
                               ? TraceCounter(analysis, query.Counters(), inputs[i])
                               : TraceField(analysis, inputs[i]));
    trace.inputs.back().value = query.Result(i, 0);
  }
  std::set<std::string> facts;
  for (const FormulaNames& each : names) facts.insert(each.facts.begin(), each.facts.end());
  for (const std::string& fact : facts) trace.inputs.push_back(TraceFact(analysis.device, fact));
  return trace;
}

}  // namespace ridge
