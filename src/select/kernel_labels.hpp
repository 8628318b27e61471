#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ridge {

// For each name, a readable label of at most `width` columns that none of the others has: the
// short name, with the template arguments that say what it does or tell it from its namesakes.
std::vector<std::string> KernelLabels(const std::vector<std::string_view>& names, size_t width);

// Whether the text has a form that only labels, and no plain names, have.
bool MayBeLabel(std::string_view text);

// Whether the kernel could get that label, at some width and beside some others.
bool CouldHaveLabel(std::string_view name, std::string_view label);

// Which kernel gets it in a table of these rows, or of the top ones.
std::optional<size_t> RowOfLabel(const std::vector<std::string_view>& rows, std::string_view label);

}  // namespace ridge
