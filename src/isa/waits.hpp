#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/control_flow.hpp"

namespace ridge::isa {

// An instruction that waits for results of one kind. One that waits for two kinds is two of these.
struct Wait {
  InstructionIndex instruction = 0;
  Kind kind = Kind::kMemory;  // Of the loads; kVector for any other slow result.
  bool is_full = false;       // It leaves no later load of that kind in flight.
  // Oldest first, and never empty. In a loop, those that it waits for on every trip, if any.
  std::vector<InstructionIndex> loads;
  LoopIndex loop = kNone;  // The innermost that holds the wait and its loads.
  // The independent work since the last of the loads, along the longest path.
  uint32_t instructions_between = 0;
  uint64_t cycles_between = 0;
  // What a wave running alone would lose here and at the partial waits just before.
  uint64_t stall_cycles = 0;
};

// Whether views show it: a full wait on memory, scratch or LDS.
inline bool IsListed(const Wait& wait) {
  return wait.is_full && wait.kind != Kind::kVector && wait.kind != Kind::kConstant;
}

// "4 instructions (16 cycles) of work".
std::string WorkBetween(const Wait& wait);

// Typical cycles from a load to its result.
uint32_t Latency(Maker maker, Kind kind);

// Follows loads from where they issue to where they are waited for, also around loops. The result
// is in the order of the code.
std::vector<Wait> FindWaits(Maker maker, std::span<const Operation> operations,
                            const ControlFlow& flow, std::span<const Step> steps);

}  // namespace ridge::isa
