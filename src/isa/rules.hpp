#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/inspection.hpp"

namespace ridge::isa {

// What the rules look at. `inspection` is complete but for its findings.
struct Evidence {
  const Module& module;
  const Function& function;
  std::span<const Operation> operations;
  const ControlFlow& flow;
  const Inspection& inspection;
};

// One instruction that a rule objects to.
struct Instance {
  InstructionIndex instruction = 0;
  InstructionIndex cited = 0;  // Whose source line is the one to change.
  LoopIndex loop = kNone;
  uint64_t cycles = 0;
  std::span<const InstructionIndex> loads;  // For a wait, what it waits for.
};

struct Rule {
  std::string_view name;
  std::vector<Instance> (*find)(const Evidence&);
  std::string (*describe)(const Evidence&, const Finding&);  // What was found, as one sentence.
  std::string_view advice;
  bool explains_others = false;  // So it outranks the other findings of its loop depth.
};

std::span<const Rule> Rules();

// The worst first.
std::vector<Finding> ApplyRules(const Evidence& evidence);

// Samples decide where there are any. Otherwise what is in a loop comes first, then by weight.
bool IsWorse(const Finding& a, const Finding& b);

}  // namespace ridge::isa
