#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "isa/inspection.hpp"

namespace ridge::isa {

// What a function's code adds up to on one source line.
struct SourceLine {
  PlaceId place = kNoPlace;  // One of the line's copies.
  uint32_t instructions = 0;
  uint32_t with_inlined = 0;  // Those and the instructions of calls that are inlined here.
  // The rest are of its own instructions.
  uint32_t loop_depth = 0;      // The deepest.
  uint32_t live_registers = 0;  // The most.
  uint64_t samples = 0;         // Taken here.
  uint64_t cost = 0;            // The samples that it answers for: see InstructionSamples.
  std::map<std::string, uint64_t> cost_by_state;
};

// By file and line. Code without a line comes first, if there is any.
std::vector<SourceLine> SourceLines(const Module& module, const Function& function,
                                    const Inspection& inspection);

// The lines that have the most live registers, at most `count`, highest first.
std::vector<SourceLine> PressurePeaks(std::vector<SourceLine> lines, size_t count);

uint32_t MostLiveRegisters(const Inspection& inspection);

// The line of a loop's `for` or `while`, or failing that any in it.
PlaceId PlaceOf(const Loop& loop, const Module& module, const Function& function);

}  // namespace ridge::isa
