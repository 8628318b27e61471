#pragma once

#include <string>
#include <string_view>

#include "isa/findings.hpp"

namespace ridge::isa {

// What was found, as one sentence.
std::string Describe(const Evidence& evidence, const Finding& finding);

// What to try.
std::string_view Advice(Rule rule);

// "4 instructions (16 cycles) of work".
std::string WorkBetween(const Wait& wait);

}  // namespace ridge::isa
