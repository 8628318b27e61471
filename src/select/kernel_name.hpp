#pragma once

#include <string>
#include <string_view>

namespace ridge {

// The function's name in its namespaces, with no return type or arguments. It is also found in a
// symbol that could not be demangled.
std::string QualifiedKernelName(std::string_view name);

// The same without the namespaces.
std::string ShortKernelName(std::string_view name);

// The name with template and function arguments kept to `depth` levels of nesting.
std::string KernelNameToDepth(std::string_view name, int depth);

}  // namespace ridge
