#pragma once

#include <filesystem>
#include <vector>

#include "isa/binary/disassemble.hpp"
#include "isa/module.hpp"

namespace ridge::isa {

// The GPU code in a file of any kind, told by its contents: a module for text, or one for each code
// object or cubin that has something wanted. Modules may hold more than was wanted. Throws Error.
std::vector<Module> ReadInput(const std::filesystem::path& path, const Wanted& wanted);

}  // namespace ridge::isa
