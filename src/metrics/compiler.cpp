#include "metrics/compiler.hpp"

#include <array>

#include "base/format.hpp"
#include "metrics/formula_names.hpp"
#include "select/timer_columns.hpp"

namespace ridge {

Compiler::Compiler(const Catalog& catalog, const Device& device, const CounterIndex& counters,
                   int channels)
    : catalog_(catalog),
      device_(device),
      counters_(counters),
      lineage_(catalog.LineageOf(device)),
      channels_(channels) {}

Compiled Compiler::BothWays(int instance, const auto& compile) {
  Compiled counted = compile(Scope{instance});
  if (!counters_.HasTimer()) return counted;
  Compiled sampled = compile(Scope{.instance = instance, .source = Source::kTimer});
  if (sampled.missing) return counted;
  // A ratio of two counts is better than that of a count and a share of samples.
  if (NeedsCounting(sampled.value))
    sampled = compile(Scope{.instance = instance, .source = Source::kScaled});
  if (counted.missing) return sampled;
  if (sampled.value != counted.value) {
    counted.timer_value = sampled.value;
    counted.timer_weight = sampled.weight;
  }
  return counted;
}

Compiled Compiler::Metric(std::string_view name, int instance, Normalization normalization) {
  const MetricDefinition& metric = catalog_.metrics.find(name)->second;
  const Formula* formula = metric.formula.For(lineage_);
  if (!formula) return {Missing::kNotOnThisChip};
  return BothWays(instance, [&](Scope scope) {
    Compiled result = Compile(*formula, scope);
    if (!result.missing && metric.same_pass.Or(lineage_, false)) {
      const std::optional<int> pass = counters_.PassHoldingAll(CountersOf(result.value));
      if (pass) result = Compile(*formula, {instance, *pass, scope.source});
    }
    return Finish(result, metric, normalization, scope);
  });
}

std::optional<Compiled> Compiler::Peak(std::string_view name, int instance,
                                       Normalization normalization) {
  const MetricDefinition& metric = catalog_.metrics.find(name)->second;
  if (const Formula* peak = metric.peak.For(lineage_)) {
    return BothWays(instance, [&](Scope scope) {
      return Finish(Compile(*peak, scope), metric, normalization, scope);
    });
  }
  if (metric.unit.Or(lineage_, "") != "percent") return std::nullopt;
  return Compiled{.value = program_.Constant(100), .weight = program_.Constant(1)};
}

Compiled Compiler::OverTime(const Formula& formula) {
  return BothWays(Formula::kAllInstances, [&](Scope scope) {
    Compiled result = Compile(formula, scope);
    result.weight = program_.Read({.field = Input::kDuration});
    return result;
  });
}

Compiled Compiler::Raw(const Input& input) {
  return {.value = program_.Read(input), .weight = program_.Constant(1)};
}

Compiled Compiler::Finish(Compiled result, const MetricDefinition& metric,
                          Normalization normalization, Scope scope) {
  if (normalization != Normalization::kPerKernel && metric.normalize.Or(lineage_, false)) {
    const Compiled divisor = CompileName(Name(normalization), {.source = scope.source});
    result = Combine(Op::kDivide, result, divisor);
  }
  if (result.missing) return result;
  result.weight = program_.Denominator(result.value);
  // A percentage that a vendor's tool worked out hides its denominator, which is elapsed time.
  const bool is_constant = program_.Nodes()[result.weight].op == Op::kConstant;
  if (is_constant && metric.unit.Or(lineage_, "") == "percent" &&
      !CountersOf(result.value).empty()) {
    result.weight = program_.Read({.field = Input::kDuration});
  }
  return result;
}

std::vector<std::string_view> Compiler::CountersOf(NodeId node) const {
  std::vector<std::string_view> names;
  for (const NodeId id : program_.InputsOf(node)) {
    const Input& input = program_.InputAt(id);
    if (input.IsCounter()) names.push_back(input.counter);
  }
  return names;
}

bool Compiler::ReadsTimer(NodeId node) const {
  return std::ranges::any_of(CountersOf(node), IsTimerColumn);
}

bool Compiler::NeedsCounting(NodeId node) const {
  return std::ranges::any_of(CountersOf(node), [](std::string_view name) {
    return !IsTimerColumn(name) || IsScaledColumn(name);
  });
}

bool Compiler::NeedsUnknownShape(NodeId node) const {
  return std::ranges::any_of(program_.InputsOf(node), [&](NodeId id) {
    const Input& input = program_.InputAt(id);
    return !input.IsCounter() && !input.IsDuration() && !counters_.HasShapeField(input.field);
  });
}

Compiled Compiler::Compile(const Formula& formula, Scope scope) {
  switch (formula.kind) {
    case Formula::Kind::kNumber:
      return {.value = program_.Constant(formula.number)};
    case Formula::Kind::kName:
      return CompileName(formula.name, scope);
    case Formula::Kind::kCounter:
      return CompileCounter(formula, scope);
    case Formula::Kind::kCall:
      return CompileCall(formula, scope);
    default:
      return CompileChain(formula, scope);
  }
}

Compiled Compiler::CompileName(std::string_view name, Scope scope) {
  if (const Formula* definition = FindDefinition(catalog_, lineage_, name)) {
    const std::pair key(definition, scope);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    return known_[key] = Compile(*definition, scope);
  }
  if (name == kNone || IsDefinition(catalog_, name)) return {Missing::kNotOnThisChip};
  // Saying so here lets either() fall back on an alternative that needs no time.
  if (name == kDispatchFields[Input::kDuration] && !counters_.HasDurations())
    return {Missing::kNoDuration};
  if (const auto* field = std::ranges::find(kDispatchFields, name);
      field != kDispatchFields.end()) {
    return {.value = program_.Read({.field = static_cast<int>(field - kDispatchFields.begin())})};
  }
  const std::optional<double> fact = device_.Fact(name);
  return fact ? Compiled{.value = program_.Constant(*fact)} : Compiled{Missing::kNotCollected};
}

Compiled Compiler::CompileCounter(const Formula& counter, Scope scope) {
  const int instance =
      counter.instance == Formula::kCurrentInstance ? scope.instance : counter.instance;
  std::string name = counter.instance == Formula::kAllInstances
                         ? counter.name
                         : InstanceName({counter.name, counter.dimension, instance});
  if (scope.source != Source::kCounted) {
    std::array columns{TimerColumn(name), ScaledColumn(name)};
    if (scope.source == Source::kScaled) std::swap(columns[0], columns[1]);
    const auto found = std::ranges::find_if(
        columns, [&](const std::string& one) { return !counters_.Find(one, scope.pass).empty(); });
    if (found != columns.end()) name = *found;
  }
  if (counters_.Find(name, scope.pass).empty()) return {Missing::kNotCollected};
  return {.value = program_.Read({.counter = std::move(name), .pass = scope.pass})};
}

Compiled Compiler::CompileChain(const Formula& chain, Scope scope) {
  const bool is_sum = chain.kind == Formula::Kind::kSum;
  Compiled result{.value = program_.Constant(is_sum ? 0 : 1)};
  for (size_t i = 0; i < chain.operands.size(); ++i) {
    const char symbol = chain.operators[i];
    const Op op = is_sum ? (symbol == '+' ? Op::kAdd : Op::kSubtract)
                         : (symbol == '*' ? Op::kMultiply : Op::kDivide);
    result = Combine(op, result, Compile(chain.operands[i], scope));
  }
  return result;
}

Compiled Compiler::CompileCall(const Formula& call, Scope scope) {
  if (call.name == "either") {
    Compiled best{Missing::kNotOnThisChip};
    for (const Formula& alternative : call.operands) {
      const Compiled result = Compile(alternative, scope);
      if (result.missing) {
        if (best.missing) best.missing = std::max(best.missing, result.missing);
      } else if ((scope.source == Source::kCounted || !NeedsCounting(result.value)) &&
                 !NeedsUnknownShape(result.value)) {
        return result;
      } else if (best.missing) {
        best = result;
      }
    }
    return best;
  }
  if (call.name == "channel_sum" || call.name == "engine_sum") {
    // The sum does not depend on the instance around it, so nesting costs nothing extra.
    const std::pair key(&call, Scope{Formula::kCurrentInstance, scope.pass});
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    Compiled sum = Compile(call.operands.front(), {0, scope.pass});
    const int count =
        call.name == "channel_sum" ? channels_ : counters_.Columns(Dimension::kEngine);
    for (int instance = 1; instance < count; ++instance) {
      sum = Combine(Op::kAdd, sum, Compile(call.operands.front(), {instance, scope.pass}));
    }
    return known_[key] = sum;
  }

  const Op op = call.name == "min"     ? Op::kMin
                : call.name == "max"   ? Op::kMax
                : call.name == "floor" ? Op::kFloor
                : call.name == "ceil"  ? Op::kCeil
                                       : Op::kRound;
  Compiled result = Compile(call.operands.front(), scope);
  if (call.operands.size() == 1) return Combine(op, result, result);
  for (size_t i = 1; i < call.operands.size(); ++i) {
    result = Combine(op, result, Compile(call.operands[i], scope));
  }
  return result;
}

Compiled Compiler::Combine(Op op, const Compiled& left, const Compiled& right) {
  if (left.missing && right.missing) return {std::min(*left.missing, *right.missing)};
  if (left.missing || right.missing) return left.missing ? left : right;
  return {.value = program_.Apply(op, left.value, right.value)};
}

}  // namespace ridge
