#include "metrics/column_arithmetic.hpp"

namespace ridge {

// The columns that are alive during one call of Evaluate.
class ColumnArithmetic::Evaluation {
 public:
  Evaluation(const ColumnArithmetic& owner, std::span<const NodeId> roots)
      : owner_(owner), nodes_(owner.program_.Nodes()) {
    for (std::vector<NodeId> open(roots.begin(), roots.end()); !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      if (++slots_[id].uses_left == 1 && MustCompute(id)) {
        open.insert(open.end(), {nodes_[id].left, nodes_[id].right});
      }
    }
    for (auto& [id, slot] : slots_) {
      if (MustCompute(id)) slot.column = Compute(nodes_[id]);
    }
  }

  // Uses the node up once, and takes its column over if that was the last use.
  Column Take(NodeId id) {
    const Column& column = Peek(id);
    Slot& slot = slots_[id];
    if (--slot.uses_left > 0 || &column != &slot.column) return column;
    return std::move(slot.column);
  }

 private:
  struct Slot {
    int uses_left = 0;
    Column column;
  };

  [[nodiscard]] bool MustCompute(NodeId id) const {
    return !nodes_[id].IsLeaf() && !owner_.shared_.contains(id);
  }

  const Column& Peek(NodeId id) {
    if (const auto shared = owner_.shared_.find(id); shared != owner_.shared_.end()) {
      return shared->second;
    }
    Column& column = slots_[id].column;
    if (column.empty() && nodes_[id].op == Op::kInput) column = owner_.load_input_(id);
    if (column.empty()) column.assign(owner_.rows_, nodes_[id].constant);
    return column;
  }

  Column Compute(const Node& node) {
    Column result = Take(node.left);
    const double* right = Peek(node.right).data();
    WithArithmetic(node.op, [&](auto apply) {
      for (size_t row = 0; row < result.size(); ++row) result[row] = apply(result[row], right[row]);
    });
    if (Slot& slot = slots_[node.right]; --slot.uses_left == 0) slot.column = Column();
    return result;
  }

  const ColumnArithmetic& owner_;
  const std::vector<Node>& nodes_;
  std::map<NodeId, Slot> slots_;
};

ColumnArithmetic::ColumnArithmetic(const Program& program, size_t rows, LoadInput load_input)
    : program_(program), rows_(rows), load_input_(std::move(load_input)) {}

void ColumnArithmetic::ShareAmong(std::span<const NodeId> roots) {
  // Keeping a column costs its memory to the end, which two or three users do not repay.
  constexpr int kUsersWorthSharing = 4;
  std::vector<int> users(program_.Nodes().size());
  for (const NodeId root : roots) {
    for (const NodeId id : program_.Reachable(root)) ++users[id];
  }
  for (NodeId id = 0; id < users.size(); ++id) {
    if (users[id] >= kUsersWorthSharing && program_.Nodes()[id].op != Op::kConstant) {
      shared_.emplace(id, std::move(Evaluate({&id, 1}).front()));
    }
  }
}

std::vector<Column> ColumnArithmetic::Evaluate(std::span<const NodeId> roots) const {
  Evaluation evaluation(*this, roots);
  std::vector<Column> columns;
  for (const NodeId root : roots) columns.push_back(evaluation.Take(root));
  return columns;
}

}  // namespace ridge
