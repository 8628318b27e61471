#pragma once

#include <string_view>

#include "isa/module.hpp"

namespace ridge::isa::amd {

// "gfx942" from "amdgcn-amd-amdhsa--gfx942:xnack-"; empty if `text` names none.
std::string ArchIn(std::string_view text);

// `line` has no blanks at its start.
bool IsInstruction(std::string_view line);

// Adds the functions in a compiler's assembly or llvm-objdump's output, which `module` must own.
// Returns false if the text is cut off.
bool ReadText(std::string_view text, Module& module);

}  // namespace ridge::isa::amd
