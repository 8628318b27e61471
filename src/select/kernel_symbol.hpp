#pragma once

#include <string>
#include <string_view>

namespace ridge {

// The name that kernel patterns match: demangled, without the ".kd" suffixes that AMD's tools add.
std::string KernelNameFromSymbol(std::string_view symbol);

}  // namespace ridge
