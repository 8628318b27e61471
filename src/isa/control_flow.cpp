#include "isa/control_flow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"

namespace ridge::isa {
namespace {

using Pairs = std::vector<std::pair<BlockIndex, BlockIndex>>;

bool HasTarget(const Operation& operation) {
  return (operation.flow == Flow::kJump || operation.flow == Flow::kFork) &&
         operation.target != kNone;
}

std::vector<Block> SplitIntoBlocks(std::span<const Operation> operations) {
  std::vector<bool> starts(operations.size() + 1);
  starts.back() = true;
  for (size_t i = 0; i < operations.size(); ++i) {
    if (operations[i].flow != Flow::kNext && operations[i].flow != Flow::kCall)
      starts[i + 1] = true;
    if (HasTarget(operations[i])) starts[operations[i].target] = true;
  }
  std::vector<Block> blocks;
  for (InstructionIndex begin = 0, end = 1; end <= operations.size(); ++end) {
    if (starts[end]) blocks.push_back({std::exchange(begin, end), end});
  }
  return blocks;
}

Pairs Connect(std::span<const Operation> operations, const std::vector<Block>& blocks) {
  Pairs edges;
  std::vector<bool> is_reached(blocks.size());
  const auto add = [&](BlockIndex from, size_t to) {
    edges.emplace_back(from, to);
    is_reached[to] = true;
  };
  for (BlockIndex i = 0; i < blocks.size(); ++i) {
    const Operation& last = operations[blocks[i].end - 1];
    const bool goes_on =
        last.flow == Flow::kNext || last.flow == Flow::kFork || last.flow == Flow::kCall;
    if (goes_on && i + 1 < blocks.size()) add(i, i + 1);
    // NVIDIA ends each function with a branch to itself, which never runs.
    if (HasTarget(last) && last.target != blocks[i].end - 1) {
      add(i, std::ranges::lower_bound(blocks, last.target, {}, &Block::begin) - blocks.begin());
    }
  }
  // The cases of a jump table are the blocks after it that nothing else leads to.
  for (BlockIndex i = 0, table = kNone; i < blocks.size(); ++i) {
    if (!is_reached[i] && table != kNone) add(table, i);
    if (operations[blocks[i].end - 1].flow == Flow::kIndirect) table = i;
  }
  return edges;
}

// A depth-first walk over all blocks.
struct Walk {
  std::vector<BlockIndex> preorder, postorder;
  std::vector<uint32_t> entered, left;  // How many blocks had been entered by then.

  Walk(size_t block_count, const Edges& successors)
      : entered(block_count, kNone), left(block_count) {
    std::vector<std::pair<BlockIndex, size_t>> path;
    const auto enter = [&](BlockIndex block) {
      if (entered[block] != kNone) return;
      entered[block] = preorder.size();
      preorder.push_back(block);
      path.emplace_back(block, 0);
    };
    for (BlockIndex root = 0; root < block_count; ++root) {
      for (enter(root); !path.empty();) {
        auto& [block, next] = path.back();
        if (next < successors[block].size()) {
          enter(successors[block][next++]);
          continue;
        }
        left[block] = preorder.size();
        postorder.push_back(block);
        path.pop_back();
      }
    }
  }

  [[nodiscard]] bool IsAtOrBelow(BlockIndex block, BlockIndex top) const {
    return entered[top] <= entered[block] && entered[block] < left[top];
  }
};

// Havlak's method: from the last block of the walk to the first, gather what leads back to it.
// Each loop that is found then counts as its header alone.
class LoopFinder {
 public:
  LoopFinder(const Walk& walk, const Edges& predecessors, ControlFlow& flow)
      : walk_(walk), predecessors_(predecessors), flow_(flow), merged_into_(flow.blocks.size()) {
    std::iota(merged_into_.begin(), merged_into_.end(), 0);
  }

  void TryHeader(BlockIndex header) {
    std::vector<BlockIndex> pending;
    for (const BlockIndex from : predecessors_[header]) {
      if (walk_.IsAtOrBelow(from, header)) pending.push_back(from);
    }
    if (pending.empty()) return;
    const auto loop = static_cast<LoopIndex>(flow_.loops.size());
    flow_.loops.push_back({.header = flow_.blocks[header].begin,
                           .back_branch = flow_.blocks[std::ranges::max(pending)].end - 1});
    flow_.blocks[header].loop = loop;
    while (!pending.empty()) {
      const BlockIndex block = Representative(pending.back());
      pending.pop_back();
      if (block == header || !walk_.IsAtOrBelow(block, header)) continue;
      merged_into_[block] = header;
      LoopIndex& own = flow_.blocks[block].loop;
      (own == kNone ? own : flow_.loops[own].parent) = loop;
      pending.insert(pending.end(), predecessors_[block].begin(), predecessors_[block].end());
    }
  }

 private:
  BlockIndex Representative(BlockIndex block) {
    while (merged_into_[block] != block)
      block = merged_into_[block] = merged_into_[merged_into_[block]];
    return block;
  }

  const Walk& walk_;
  const Edges& predecessors_;
  ControlFlow& flow_;
  std::vector<BlockIndex> merged_into_;
};

// On entry each loop stands before its parent.
void MeasureLoops(std::span<const Operation> operations, ControlFlow& flow) {
  for (auto loop = flow.loops.rbegin(); loop != flow.loops.rend(); ++loop) {
    loop->depth = flow.Depth(loop->parent) + 1;
    if (loop->depth > kDeepestLoop) throw Error("loops are nested deeper than {}", kDeepestLoop);
  }
  for (const Block& block : flow.blocks) {
    for (LoopIndex index = block.loop; index != kNone; index = flow.loops[index].parent) {
      Loop& loop = flow.loops[index];
      loop.first = std::min(loop.first, block.begin);
      loop.last = block.end - 1;
      loop.instructions += block.end - block.begin;
      for (const Operation& operation : operations.subspan(block.begin, block.end - block.begin)) {
        loop.cycles += operation.cycles;
        ++loop.mix[static_cast<size_t>(operation.kind)];
      }
    }
  }
}

void SortLoops(ControlFlow& flow) {
  std::vector<LoopIndex> order(flow.loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](LoopIndex loop) {
    return std::pair(flow.loops[loop].first, flow.loops[loop].depth);
  });
  std::vector<LoopIndex> new_index(order.size());
  std::vector<Loop> sorted;
  for (const LoopIndex loop : order) {
    new_index[loop] = sorted.size();
    sorted.push_back(flow.loops[loop]);
  }
  const auto renumber = [&](LoopIndex& loop) { loop = loop == kNone ? kNone : new_index[loop]; };
  for (Loop& loop : sorted) renumber(loop.parent);
  for (Block& block : flow.blocks) renumber(block.loop);
  flow.loops = std::move(sorted);
}

}  // namespace

Edges::Edges(size_t block_count, Pairs pairs) : starts_(block_count + 1) {
  std::ranges::sort(pairs);
  ends_.reserve(pairs.size());
  for (const auto& [from, to] : pairs) {
    ++starts_[from + 1];
    ends_.push_back(to);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

LoopIndex ControlFlow::Common(LoopIndex a, LoopIndex b) const {
  while (a != b) {
    LoopIndex& deeper = Depth(a) > Depth(b) ? a : b;
    deeper = loops[deeper].parent;
  }
  return a;
}

ControlFlow FindControlFlow(std::span<const Operation> operations) {
  ControlFlow flow{.blocks = SplitIntoBlocks(operations)};
  Pairs edges = Connect(operations, flow.blocks);
  flow.successors = Edges(flow.blocks.size(), edges);
  for (auto& [from, to] : edges) std::swap(from, to);
  const Edges predecessors(flow.blocks.size(), std::move(edges));

  const Walk walk(flow.blocks.size(), flow.successors);
  flow.order.assign(walk.postorder.rbegin(), walk.postorder.rend());
  LoopFinder finder(walk, predecessors, flow);
  std::for_each(walk.preorder.rbegin(), walk.preorder.rend(),
                [&](BlockIndex block) { finder.TryHeader(block); });
  MeasureLoops(operations, flow);
  SortLoops(flow);
  return flow;
}

double Frequency(uint32_t loop_depth) {
  constexpr double kAssumedTrips = 10;
  constexpr uint32_t kDeepestThatCounts = 6;
  return std::pow(kAssumedTrips, std::min(loop_depth, kDeepestThatCounts));
}

}  // namespace ridge::isa
