#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "isa/operation.hpp"

namespace ridge::isa {

using BlockIndex = uint32_t;
using LoopIndex = uint32_t;  // kNone stands for the code outside all loops.

inline constexpr uint32_t kDeepestLoop = 200;

// Instructions of each Kind.
using Mix = std::array<uint32_t, kKindNames.size()>;

struct Block {
  InstructionIndex begin = 0;
  InstructionIndex end = 0;
  LoopIndex loop = kNone;  // The innermost.
};

struct Loop {
  InstructionIndex header = 0;
  InstructionIndex first = kNone;  // It need not have everything between `first` and `last`.
  InstructionIndex last = 0;
  InstructionIndex back_branch = 0;
  LoopIndex parent = kNone;
  uint32_t depth = 1;
  // These count the loops inside it once.
  uint32_t instructions = 0;
  uint64_t cycles = 0;
  Mix mix{};
};

// What is kept of each instruction.
struct Step {
  Kind kind = Kind::kVector;
  Trait trait = Trait::kPlain;
  uint16_t live_registers = 0;
  LoopIndex loop = kNone;
};

// An ascending list of blocks for each block.
using Edges = std::vector<std::vector<BlockIndex>>;

struct ControlFlow {
  std::vector<Block> blocks;  // In the order of the code.
  Edges successors;
  std::vector<BlockIndex> order;  // Each block before its successors, but for loops' back edges.
  std::vector<Loop> loops;        // Each after its parent, and otherwise in the order of the code.

  [[nodiscard]] uint32_t Depth(LoopIndex loop) const {
    return loop == kNone ? 0 : loops[loop].depth;
  }
  // The innermost loop that holds both.
  [[nodiscard]] LoopIndex Common(LoopIndex a, LoopIndex b) const;
};

// Throws Error if loops are nested deeper than kDeepestLoop.
ControlFlow FindControlFlow(std::span<const Operation> operations);

// For each instruction, how many vector and accumulation registers hold a value just after it that
// is still needed, its own result included.
std::vector<uint16_t> LiveRegisters(std::span<const Operation> operations, const ControlFlow& flow);

// How often code at a depth is taken to run for each run of the kernel, as trip counts are unknown.
double Frequency(uint32_t loop_depth);

}  // namespace ridge::isa
