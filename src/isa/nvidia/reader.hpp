#pragma once

#include <string_view>

#include "isa/module.hpp"

namespace ridge::isa::nvidia {

// `line` has no blanks at its start.
bool IsInstruction(std::string_view line);

// Adds the functions in nvdisasm's or cuobjdump's output, which `module` must own. Returns false if
// the text is cut off.
bool ReadText(std::string_view text, Module& module);

}  // namespace ridge::isa::nvidia
