#include "isa/control_flow.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"

namespace ridge::isa {
namespace {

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

Edges Successors(std::span<const Operation> operations, const std::vector<Block>& blocks) {
  Edges edges(blocks.size());
  std::vector<bool> is_reached(blocks.size());
  const auto add = [&](BlockIndex from, BlockIndex to) {
    edges[from].insert(std::ranges::upper_bound(edges[from], to), to);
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

  explicit Walk(const Edges& successors) : entered(successors.size(), kNone), left(entered.size()) {
    std::vector<std::pair<BlockIndex, size_t>> path;
    const auto enter = [&](BlockIndex block) {
      if (entered[block] != kNone) return;
      entered[block] = preorder.size();
      preorder.push_back(block);
      path.emplace_back(block, 0);
    };
    for (BlockIndex root = 0; root < successors.size(); ++root) {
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
void FindLoops(const Walk& walk, ControlFlow& flow) {
  Edges predecessors(flow.blocks.size());
  for (BlockIndex from = 0; from < flow.blocks.size(); ++from) {
    for (const BlockIndex to : flow.successors[from]) predecessors[to].push_back(from);
  }
  std::vector<BlockIndex> merged_into(flow.blocks.size());
  std::iota(merged_into.begin(), merged_into.end(), 0);

  std::for_each(walk.preorder.rbegin(), walk.preorder.rend(), [&](BlockIndex header) {
    std::vector<BlockIndex> pending = predecessors[header];
    std::erase_if(pending, [&](BlockIndex from) { return !walk.IsAtOrBelow(from, header); });
    if (pending.empty()) return;
    const auto loop = static_cast<LoopIndex>(flow.loops.size());
    flow.loops.push_back(
        {.header = flow.blocks[header].begin, .back_branch = flow.blocks[pending.back()].end - 1});
    flow.blocks[header].loop = loop;
    while (!pending.empty()) {
      BlockIndex block = pending.back();
      pending.pop_back();
      while (merged_into[block] != block)
        block = merged_into[block] = merged_into[merged_into[block]];
      if (block == header || !walk.IsAtOrBelow(block, header)) continue;
      merged_into[block] = header;
      LoopIndex& own = flow.blocks[block].loop;
      (own == kNone ? own : flow.loops[own].parent) = loop;
      pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
    }
  });
}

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

LoopIndex ControlFlow::Common(LoopIndex a, LoopIndex b) const {
  while (a != b) {
    LoopIndex& deeper = Depth(a) > Depth(b) ? a : b;
    deeper = loops[deeper].parent;
  }
  return a;
}

ControlFlow FindControlFlow(std::span<const Operation> operations) {
  ControlFlow flow{.blocks = SplitIntoBlocks(operations)};
  flow.successors = Successors(operations, flow.blocks);
  const Walk walk(flow.successors);
  flow.order.assign(walk.postorder.rbegin(), walk.postorder.rend());
  FindLoops(walk, flow);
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
