#pragma once

#include <span>
#include <vector>

#include "isa/findings.hpp"

namespace ridge::isa {

// One instruction that a rule objects to.
struct Instance {
  Rule rule = Rule::kSpill;
  InstructionIndex instruction = 0;
  InstructionIndex cited = 0;  // Whose source line is the one to change.
  LoopIndex loop = kNone;
  uint64_t cycles = 0;
  std::span<const InstructionIndex> loads;
};

std::vector<Instance> FindInstances(const Evidence& evidence);

}  // namespace ridge::isa
