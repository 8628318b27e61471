#include <algorithm>
#include <bitset>

#include "isa/control_flow.hpp"

namespace ridge::isa {
namespace {

using RegisterSet = std::bitset<kRegisterCount>;

// Visits the registers that an operation reads, or those that it writes.
template <typename Visit>
void ForEachRead(const Operation& operation, Visit visit) {
  for (const RegisterRange& range : operation.Registers()) {
    for (uint32_t i = range.first; range.is_read && i < range.End(); ++i) visit(i);
  }
}

template <typename Visit>
void ForEachWritten(const Operation& operation, Visit visit) {
  for (const RegisterRange& range : operation.Registers()) {
    for (uint32_t i = range.first; range.is_written && i < range.End(); ++i) visit(i);
  }
}

struct BlockSets {
  RegisterSet live_in;
  RegisterSet written;
};

RegisterSet LiveOut(BlockIndex block, const ControlFlow& flow, const std::vector<BlockSets>& sets) {
  RegisterSet live;
  for (const BlockIndex next : flow.successors[block]) live |= sets[next].live_in;
  return live;
}

std::vector<BlockSets> Solve(std::span<const Operation> operations, const ControlFlow& flow) {
  std::vector<BlockSets> sets(flow.blocks.size());
  for (size_t block = 0; block < sets.size(); ++block) {
    BlockSets& own = sets[block];
    for (InstructionIndex i = flow.blocks[block].begin; i < flow.blocks[block].end; ++i) {
      ForEachRead(operations[i], [&](uint32_t r) {
        if (!own.written[r]) own.live_in[r] = true;
      });
      ForEachWritten(operations[i], [&](uint32_t r) { own.written[r] = true; });
    }
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    std::for_each(flow.order.rbegin(), flow.order.rend(), [&](BlockIndex block) {
      BlockSets& own = sets[block];
      const RegisterSet live = own.live_in | (LiveOut(block, flow, sets) & ~own.written);
      has_changed = std::exchange(own.live_in, live) != live || has_changed;
    });
  }
  return sets;
}

// The registers that are read before any instruction has written them.
RegisterSet Arguments(std::span<const Operation> operations, const ControlFlow& flow) {
  RegisterSet arguments;
  RegisterSet written;
  for (const BlockIndex block : flow.order) {
    for (InstructionIndex i = flow.blocks[block].begin; i < flow.blocks[block].end; ++i) {
      // One that an instruction both reads and writes is only being filled in part by part.
      ForEachWritten(operations[i], [&](uint32_t r) { written[r] = true; });
      ForEachRead(operations[i], [&](uint32_t r) {
        if (!written[r]) arguments[r] = true;
      });
    }
  }
  return arguments;
}

}  // namespace

std::vector<uint16_t> LiveRegisters(std::span<const Operation> operations,
                                    const ControlFlow& flow) {
  const std::vector<BlockSets> sets = Solve(operations, flow);
  std::vector<uint16_t> counts(operations.size());
  // A value that both sides of a divergent branch set seems live from the start, as each side may
  // be skipped. So a register counts only from its first write on, unless it is an argument.
  RegisterSet born = Arguments(operations, flow);
  for (const BlockIndex block : flow.order) {
    const auto [begin, end, loop] = flow.blocks[block];
    born |= sets[block].written;
    RegisterSet live = LiveOut(block, flow, sets) & born;
    size_t count = live.count();
    const auto add = [&](uint32_t r) {
      count += live[r] ? 0 : 1;
      live[r] = true;
    };
    for (InstructionIndex i = end; i-- > begin;) {
      ForEachWritten(operations[i], add);
      counts[i] = count;
      ForEachWritten(operations[i], [&](uint32_t r) {
        count -= live[r] ? 1 : 0;
        live[r] = false;
      });
      ForEachRead(operations[i], add);
    }
  }
  return counts;
}

}  // namespace ridge::isa
