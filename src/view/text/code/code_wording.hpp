#pragma once

#include <string>

#include "analysis/code/code_report.hpp"

// Phrases that several views of code share. All of them are safe to print.
namespace ridge {

// The whole name and the architecture.
std::string TitleText(const FunctionReport& function);

// "src/gemm.hip:12", as editors follow it. Code without a source line is at its line in the
// assembly, or else at its address.
std::string LocationText(const FunctionReport& function, isa::PlaceId place,
                         isa::InstructionIndex instruction);

// The same without the folder.
std::string ShortLocationText(const FunctionReport& function, isa::PlaceId place,
                              isa::InstructionIndex instruction);

// "a.hip:20 from a.hip:31": the calls that `place` was inlined through, with the middle left out.
std::string CallersText(const FunctionReport& function, isa::PlaceId place);

std::string_view LimiterText(isa::Limiter limiter, const Device& chip);

std::string PercentText(uint64_t part, uint64_t whole);

// "long_scoreboard 91%, issued 5%".
std::string StatesText(const std::map<std::string, uint64_t>& states);

// Resources, occupancy and register pressure, in a few wrapped lines.
std::string ResourcesText(const FunctionReport& function);

}  // namespace ridge
