#include "metrics/program.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace ridge {

NodeId Program::Intern(const Node& node) {
  const auto [entry, is_new] = known_nodes_.try_emplace(
      {node.op, node.left, node.right, std::bit_cast<uint64_t>(node.constant)},
      static_cast<NodeId>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

NodeId Program::Constant(double value) { return Intern({.op = Op::kConstant, .constant = value}); }

NodeId Program::Read(const Input& input) {
  const auto [entry, is_new] = known_inputs_.try_emplace(input);
  if (is_new) {
    entry->second = Intern({.op = Op::kInput, .left = static_cast<NodeId>(inputs_.size())});
    inputs_.push_back(input);
  }
  return entry->second;
}

NodeId Program::Apply(Op op, NodeId left, NodeId right) {
  const Node a = nodes_[left];
  const Node b = nodes_[right];
  if (a.op == Op::kConstant && b.op == Op::kConstant) {
    return Constant(WithArithmetic(op, [&](auto apply) { return apply(a.constant, b.constant); }));
  }
  if (op == Op::kMultiply && a.op == Op::kConstant && a.constant == 1) return right;
  if (op == Op::kAdd && a.op == Op::kConstant && a.constant == 0) return right;
  if ((op == Op::kAdd || op == Op::kMultiply) && left > right) std::swap(left, right);
  return Intern({.op = op, .left = left, .right = right});
}

NodeId Program::Product(const Factors& factors) {
  NodeId product = Constant(1);
  for (const auto& [factor, power] : factors) {
    // Square and multiply, as definitions that build on each other can reach any power.
    NodeId square = factor;
    for (int rest = -power; rest > 0; rest /= 2) {
      if (rest % 2 == 1) product = Apply(Op::kMultiply, product, square);
      if (rest > 1) square = Apply(Op::kMultiply, square, square);
    }
  }
  return product;
}

Program::Factors Program::FactorsOf(NodeId id) {
  const Node node = nodes_[id];
  if (node.op == Op::kConstant) return {};
  if (node.op == Op::kInput) return {{id, 1}};
  if (const auto known = known_factors_.find(id); known != known_factors_.end()) {
    return known->second;
  }

  constexpr int kHighestPower = 1024;  // Beyond it any count overflows a double anyway.
  Factors factors = FactorsOf(node.left);
  const Factors right = FactorsOf(node.right);
  if (node.op == Op::kMultiply || node.op == Op::kDivide) {
    for (const auto& [factor, power] : right) {
      const int sum = factors[factor] + (node.op == Op::kMultiply ? power : -power);
      factors[factor] = std::clamp(sum, -kHighestPower, kHighestPower);
    }
  } else if (node.op == Op::kFloor || node.op == Op::kCeil || node.op == Op::kRound) {
    factors = {{id, 1}};  // A rounded ratio is a count in its own right.
  } else {
    // A sum or an extreme goes over its operands' common denominator.
    for (const auto& [factor, power] : right) factors[factor] = std::min(factors[factor], power);
    std::erase_if(factors, [](const auto& entry) { return entry.second >= 0; });
    const NodeId numerator = Apply(Op::kMultiply, Product(factors), id);
    ++factors[numerator];
  }
  return known_factors_[id] = std::move(factors);
}

NodeId Program::Denominator(NodeId node) { return Product(FactorsOf(node)); }

std::vector<NodeId> Program::Reachable(NodeId node) const {
  std::set<NodeId> seen{node};
  for (std::vector<NodeId> open{node}; !open.empty();) {
    const Node& next = nodes_[open.back()];
    open.pop_back();
    if (next.IsLeaf()) continue;
    for (const NodeId operand : {next.left, next.right}) {
      if (seen.insert(operand).second) open.push_back(operand);
    }
  }
  return {seen.begin(), seen.end()};
}

std::vector<NodeId> Program::InputsOf(NodeId node) const {
  std::vector<NodeId> inputs = Reachable(node);
  std::erase_if(inputs, [&](NodeId id) { return nodes_[id].op != Op::kInput; });
  return inputs;
}

}  // namespace ridge
