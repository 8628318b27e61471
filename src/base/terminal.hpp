#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace ridge {

// Whether standard output is a terminal on which the user has not turned colour off.
bool OutputTakesColour();

// The columns of the terminal on standard output, if it is one.
std::optional<size_t> OutputWidth();

// Results. Throws Error if they cannot be written.
void PrintOutput(std::string_view text);

// Notes, progress and errors.
void PrintDiagnostic(std::string_view text);

}  // namespace ridge
