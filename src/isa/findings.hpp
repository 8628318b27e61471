#pragma once

#include <vector>

#include "isa/rules.hpp"

namespace ridge::isa {

// The worst first.
std::vector<Finding> ApplyRules(const Evidence& evidence);

// Samples decide where there are any. Otherwise what is in a loop comes first, then by weight.
bool IsWorse(const Finding& a, const Finding& b);

}  // namespace ridge::isa
