#pragma once

#include <string>
#include <string_view>

namespace ridge {

// The bare function name: no return type, namespaces, template or function arguments.
std::string ShortKernelName(std::string_view name);

// The name with template and function arguments kept to `depth` levels of nesting.
std::string KernelNameToDepth(std::string_view name, int depth);

}  // namespace ridge
