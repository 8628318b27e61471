#pragma once

#include <span>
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

// The worst first.
std::vector<Finding> ApplyRules(const Evidence& evidence);

// Samples decide where there are any. Otherwise what is in a loop comes first, then by weight.
bool IsWorse(const Finding& a, const Finding& b);

}  // namespace ridge::isa
