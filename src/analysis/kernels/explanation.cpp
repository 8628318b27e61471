#include "analysis/kernels/explanation.hpp"

#include <set>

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
                                const std::vector<FormulaNames>& names, int instance, Way way) {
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
  for (const std::optional<Compiled>& part : {std::optional(request.metric), request.peak}) {
    if (!part || part->missing) continue;
    std::vector<NodeId> roots;
    if (way != Way::kTimer || !part->timer_value) roots.push_back(part->value);
    if (way != Way::kCounted && part->timer_value) roots.push_back(*part->timer_value);
    for (const NodeId root : roots) {
      for (const NodeId node : program.InputsOf(root)) add(program.InputAt(node));
    }
  }
  return inputs;
}

constexpr uint32_t kInNoSet = UINT32_MAX;

using Sets = std::span<const std::span<const DispatchIndex>>;

// The functions below give a trace for each set, without its value.
std::vector<InputTrace> TraceField(const Workload& workload, const Input& input, Sets sets) {
  std::vector<InputTrace> traces(sets.size(),
                                 {.name = std::string(kDispatchFields[input.field]),
                                  .origin = input.IsDuration() ? "timestamps" : "launch"});
  for (size_t set = 0; set < sets.size(); ++set) {
    TimeGaps gaps;
    if (input.IsDuration()) {
      for (const DispatchIndex index : sets[set]) gaps.Add(workload.dispatches[index]);
    }
    traces[set].measured = sets[set].size() - gaps.borrowed - gaps.untimed;
  }
  return traces;
}

// `set_of` gives each dispatch's set, or kInNoSet.
std::vector<InputTrace> TraceCounter(const Workload& workload, const CounterIndex& counters,
                                     const Input& input, Sets sets,
                                     const std::vector<uint32_t>& set_of) {
  std::vector<InputTrace> traces(sets.size(), {.name = input.counter});
  std::vector<bool> is_measured(set_of.size());
  std::vector<std::vector<std::string>> passes(sets.size());
  for (const CounterIndex::Place& place : counters.Find(input.counter, input.pass)) {
    const Pass& pass = workload.passes[place.pass];
    std::vector<bool> contributes(sets.size(), workload.class_count > 0);
    for (size_t row = 0; row < pass.dispatches.size(); ++row) {
      const DispatchIndex index = pass.dispatches[row];
      if (std::isnan(place.column->values[row]) || set_of[index] == kInNoSet || is_measured[index])
        continue;
      is_measured[index] = contributes[set_of[index]] = true;
      ++traces[set_of[index]].measured;
    }
    for (size_t set = 0; set < sets.size(); ++set) {
      if (contributes[set] && std::ranges::count(passes[set], pass.name) == 0) {
        passes[set].push_back(pass.name);
      }
    }
  }
  for (size_t set = 0; set < sets.size(); ++set) traces[set].origin = Join(passes[set], ", ");
  return traces;
}

InputTrace TraceFact(const Device& device, const std::string& name) {
  InputTrace trace{.name = name, .origin = "system info", .is_per_dispatch = false};
  trace.value[Statistic::kAvg] = device.Fact(name).value_or(kUnknown);
  if (!trace.value.Has(Statistic::kAvg)) trace.value.missing = Missing::kNotCollected;
  return trace;
}

}  // namespace

std::vector<NamedFormula> FormulasOf(const Catalog& catalog, const std::string& metric,
                                     const Lineage& lineage) {
  const MetricDefinition& definition = catalog.metrics.at(metric);
  std::vector<NamedFormula> formulas;
  std::vector<std::string> terms;
  for (const auto& [label, formula] : {std::pair("value", definition.formula.For(lineage)),
                                       std::pair("peak", definition.peak.For(lineage))}) {
    if (!formula) continue;
    formulas.push_back({label, ToString(*formula)});
    for (const std::string& term :
         NamesUsedBy(*formula, catalog, lineage, Alternatives::kAll).definitions) {
      if (std::ranges::count(terms, term) == 0) terms.push_back(term);
    }
  }
  for (const std::string& term : terms) {
    const Formula* formula = FindDefinition(catalog, lineage, term);
    formulas.push_back({term, formula ? ToString(*formula) : std::string(kNone)});
  }
  return formulas;
}

InputTracer::InputTracer(const Catalog& catalog, const Analysis& analysis)
    : catalog_(catalog),
      analysis_(analysis),
      lineage_(catalog.LineageOf(analysis.device)),
      query_(catalog, analysis) {}

size_t InputTracer::PlaceOf(const InputOrFact& input) {
  const auto [entry, is_new] = places_.emplace(input, places_.size());
  if (const auto* raw = std::get_if<Input>(&input); raw && is_new) {
    results_[entry->second] = query_.Add({query_.GetCompiler().Raw(*raw)});
  }
  return entry->second;
}

std::vector<size_t> InputTracer::Add(const std::string& metric, int instance,
                                     Normalization normalization, Way way) {
  Compiler& compiler = query_.GetCompiler();
  const MetricRequest request{compiler.Metric(metric, instance, normalization),
                              compiler.Peak(metric, instance, normalization)};
  const std::vector<FormulaNames> names = NamesBehind(catalog_, lineage_, metric, normalization);
  std::vector<size_t> places;
  for (const Input& input : InputsBehind(request, compiler.GetProgram(), names, instance, way)) {
    places.push_back(PlaceOf(input));
  }
  std::set<std::string> facts;
  for (const FormulaNames& each : names) facts.insert(each.facts.begin(), each.facts.end());
  for (const std::string& fact : facts) places.push_back(PlaceOf(fact));
  return places;
}

std::vector<std::vector<InputTrace>> InputTracer::Trace(Sets sets) {
  query_.Run(sets);
  const Workload& workload = *analysis_.workload;
  std::vector<std::vector<InputTrace>> traces(sets.size(), std::vector<InputTrace>(places_.size()));
  std::vector<uint32_t> set_of(workload.dispatches.size(), kInNoSet);
  for (uint32_t set = 0; set < sets.size(); ++set) {
    for (const DispatchIndex index : sets[set]) set_of[index] = set;
  }
  for (const auto& [source, place] : places_) {
    const auto* input = std::get_if<Input>(&source);
    if (!input) {
      for (auto& own : traces)
        own[place] = TraceFact(analysis_.device, std::get<std::string>(source));
      continue;
    }
    std::vector<InputTrace> of_sets =
        input->IsCounter() ? TraceCounter(workload, query_.Counters(), *input, sets, set_of)
                           : TraceField(workload, *input, sets);
    for (size_t set = 0; set < sets.size(); ++set) {
      of_sets[set].value = query_.Result(results_.at(place), set);
      traces[set][place] = std::move(of_sets[set]);
    }
  }
  return traces;
}

MetricTrace TraceMetric(const Catalog& catalog, const Analysis& analysis, const Entry& entry,
                        Normalization normalization) {
  MetricQuery query(catalog, analysis);
  Compiler& compiler = query.GetCompiler();
  const size_t metric = query.Add({compiler.Metric(entry.name, entry.instance, normalization),
                                   compiler.Peak(entry.name, entry.instance, normalization)});
  query.Run({{analysis.dispatches}});

  InputTracer tracer(catalog, analysis);
  const bool is_from_timer = query.Result(metric, 0).estimate.value_or(Estimate()).is_from_timer;
  tracer.Add(entry.name, entry.instance, normalization,
             is_from_timer ? Way::kTimer : Way::kCounted);
  return {query.Result(metric, 0), tracer.Trace({{analysis.dispatches}}).front()};
}

}  // namespace ridge
