#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ridge {

// For each name, a readable label of at most `width` columns that none of the others has: the
// short name, with the template arguments that say what it does or tell it from its namesakes.
std::vector<std::string> KernelLabels(const std::vector<std::string_view>& names, size_t width);

}  // namespace ridge
