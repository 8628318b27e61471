#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace ridge::isa {

// Which code to read. Both tests may be called from several threads at once.
struct Wanted {
  std::function<bool(std::string_view symbol)> function = [](std::string_view) { return true; };
  std::function<bool(std::string_view arch)> arch = [](std::string_view) { return true; };
  bool with_all_callees = false;  // Also every function that is not a kernel.
};

// The wanted functions of a code object or a cubin, with their resources and source lines, as text
// for ReadModule; empty if it has none of them. Throws Error if a tool is missing or fails.
std::string Disassemble(std::string_view image, const Wanted& wanted);

bool HasSourceLines(std::string_view image);

}  // namespace ridge::isa
