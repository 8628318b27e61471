#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ridge {

// The demangled name, without the ".kd" suffixes that AMD's tools add.
std::string KernelNameFromSymbol(std::string_view symbol);

// The bare function name: no return type, namespaces, template or function arguments.
std::string ShortKernelName(std::string_view name);

// The name with template and function arguments kept to `depth` levels of nesting.
std::string KernelNameToDepth(std::string_view name, int depth);

// For each name, a readable label of at most `width` columns that none of the others has: the
// short name, with the template argument that tells it from its namesakes.
std::vector<std::string> KernelLabels(const std::vector<std::string_view>& names, size_t width);

}  // namespace ridge
