#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "metrics/frame.hpp"
#include "metrics/program.hpp"

namespace ridge {

// Evaluates nodes of a program over whole columns. Evaluate may run on many threads at once.
class ColumnArithmetic {
 public:
  using LoadInput = std::function<Column(NodeId)>;

  ColumnArithmetic(const Program& program, size_t rows, LoadInput load_input);

  // Computes once, and keeps, the subexpressions that many of `roots` have in common.
  void ShareAmong(std::span<const NodeId> roots);

  // A column for each root. Other columns are freed after their last use.
  [[nodiscard]] std::vector<Column> Evaluate(std::span<const NodeId> roots) const;

 private:
  class Evaluation;

  const Program& program_;
  size_t rows_;
  LoadInput load_input_;
  std::map<NodeId, Column> shared_;
};

}  // namespace ridge
