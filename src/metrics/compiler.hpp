#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "metrics/catalog.hpp"
#include "metrics/counter_index.hpp"
#include "metrics/program.hpp"

namespace ridge {

// A formula bound to one workload and device, or the reason why it cannot be.
struct Compiled {
  std::optional<Missing> missing;
  NodeId value = 0;
  NodeId weight = 0;  // See Program::Denominator.
  // The same from the timer's samples, where it can also be had from counted launches alone.
  std::optional<NodeId> timer_value;
  NodeId timer_weight = 0;

  [[nodiscard]] std::optional<Compiled> ByTimer() const {
    if (!timer_value) return std::nullopt;
    return Compiled{.value = *timer_value, .weight = timer_weight};
  }
};

// Turns catalog formulas into one Program: device facts become constants, and counters inputs.
class Compiler {
 public:
  // `channels` is how many per-channel columns a whole set has.
  Compiler(const Catalog& catalog, const Device& device, const CounterIndex& counters,
           int channels);

  Compiled Metric(std::string_view name, int instance = Formula::kAllInstances,
                  Normalization normalization = Normalization::kPerKernel);
  // Empty if the metric has no peak.
  std::optional<Compiled> Peak(std::string_view name, int instance = Formula::kAllInstances,
                               Normalization normalization = Normalization::kPerKernel);
  // Any formula, averaged over dispatches by their time.
  Compiled OverTime(const Formula& formula);
  // A counter or dispatch field by itself.
  Compiled Raw(const Input& input);

  [[nodiscard]] const Program& GetProgram() const { return program_; }

  [[nodiscard]] bool ReadsTimer(NodeId node) const;

 private:
  // What is preferred of a counter that was had in several ways.
  enum class Source : uint8_t { kCounted, kTimer, kScaled };

  struct Scope {
    int instance = Formula::kAllInstances;
    int pass = Input::kAnyPass;
    Source source = Source::kCounted;

    auto operator<=>(const Scope&) const = default;
  };

  // `compile` takes a Scope.
  Compiled BothWays(int instance, const auto& compile);
  [[nodiscard]] bool NeedsCounting(NodeId node) const;
  [[nodiscard]] bool NeedsUnknownShape(NodeId node) const;

  Compiled Finish(Compiled result, const MetricDefinition& metric, Normalization normalization,
                  Scope scope);
  [[nodiscard]] std::vector<std::string_view> CountersOf(NodeId node) const;

  Compiled Compile(const Formula& formula, Scope scope);
  Compiled CompileName(std::string_view name, Scope scope);
  Compiled CompileCounter(const Formula& counter, Scope scope);
  Compiled CompileChain(const Formula& chain, Scope scope);
  Compiled CompileCall(const Formula& call, Scope scope);
  Compiled Combine(Op op, const Compiled& left, const Compiled& right);

  const Catalog& catalog_;
  const Device& device_;
  const CounterIndex& counters_;
  Lineage lineage_;
  int channels_;
  Program program_;
  std::map<std::pair<const Formula*, Scope>, Compiled> known_;
};

}  // namespace ridge
