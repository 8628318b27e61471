#pragma once

#include <cassert>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "store/workload/workload.hpp"

namespace ridge {

using NodeId = uint32_t;

enum class Op : uint8_t {
  kConstant,
  kInput,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  kFloor,
  kCeil,
  kRound,
};

// Calls `use` with the arithmetic of `op`, as a function of two doubles. An unknown operand, or
// nothing to divide by, gives an unknown result.
template <typename Use>
auto WithArithmetic(Op op, Use use) {
  switch (op) {
    case Op::kAdd:
      return use([](double a, double b) { return a + b; });
    case Op::kSubtract:
      return use([](double a, double b) { return a - b; });
    case Op::kMultiply:
      return use([](double a, double b) { return a * b; });
    case Op::kDivide:
      return use([](double a, double b) { return a / (b == 0 ? kUnknown : b); });
    case Op::kMin:
      return use([](double a, double b) { return a < b || std::isnan(a) ? a : b; });
    case Op::kMax:
      return use([](double a, double b) { return a > b || std::isnan(a) ? a : b; });
    case Op::kFloor:
      return use([](double a, double /*same*/) { return std::floor(a); });
    case Op::kCeil:
      return use([](double a, double /*same*/) { return std::ceil(a); });
    default:
      assert(op == Op::kRound);
      return use([](double a, double /*same*/) { return std::nearbyint(a); });
  }
}

// A column that formulas read.
struct Input {
  static constexpr int kAnyPass = -1;
  static constexpr int kDuration = 0;

  int field = -1;  // Into kDispatchFields, or -1 for a counter.
  std::string counter;
  int pass = kAnyPass;

  [[nodiscard]] bool IsCounter() const { return field < 0; }
  [[nodiscard]] bool IsDuration() const { return field == kDuration; }
  friend auto operator<=>(const Input&, const Input&) = default;
};

struct Node {
  Op op = Op::kConstant;
  NodeId left = 0;   // For kInput, see Program::InputAt.
  NodeId right = 0;  // An operation with one operand has it on both sides.
  double constant = 0;

  [[nodiscard]] bool IsLeaf() const { return op == Op::kConstant || op == Op::kInput; }
};

// The arithmetic of many formulas as one graph. Equal subexpressions are one node, constants are
// folded, and operands come before their users.
class Program {
 public:
  NodeId Constant(double value);
  NodeId Read(const Input& input);
  NodeId Apply(Op op, NodeId left, NodeId right);

  // What the value divides by, once written as a single fraction and less constant factors.
  // Weighting per-dispatch values with it makes their mean a ratio of sums.
  NodeId Denominator(NodeId node);

  [[nodiscard]] const std::vector<Node>& Nodes() const { return nodes_; }
  [[nodiscard]] const Input& InputAt(NodeId node) const { return inputs_[nodes_[node].left]; }
  // The input nodes below `node`, in ascending order.
  [[nodiscard]] std::vector<NodeId> InputsOf(NodeId node) const;
  // `node` and everything below it, in ascending order.
  [[nodiscard]] std::vector<NodeId> Reachable(NodeId node) const;

 private:
  // A value as a product of powers of other nodes; negative powers make up its denominator.
  using Factors = std::map<NodeId, int>;

  NodeId Intern(const Node& node);
  Factors FactorsOf(NodeId node);
  NodeId Product(const Factors& factors);

  std::vector<Node> nodes_;
  std::vector<Input> inputs_;
  std::map<std::tuple<Op, NodeId, NodeId, uint64_t>, NodeId> known_nodes_;
  std::map<Input, NodeId> known_inputs_;
  std::map<NodeId, Factors> known_factors_;
};

}  // namespace ridge
