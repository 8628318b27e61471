#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/file.hpp"
#include "tables/table.hpp"

namespace ridge {

inline constexpr size_t kScreenColumns = 100;

struct TextStyle {
  int decimals = 2;
  bool with_colour = false;
};

// Headings, a rule and the rows, in aligned columns. The title is left to the caller.
void WriteTableText(const Table& table, const TextStyle& style, const TextSink& write);
std::string TableText(const Table& table, const TextStyle& style);

// Columns of the widest line that TableText would give.
size_t TableWidth(const Table& table, const TextStyle& style);

// After a blank line; nothing for a table without rows.
std::string SpacedTable(const Table& table, const TextStyle& style);

// The table with the longest kernel labels, in the range, that leave it no wider than `width`.
Table WithLongestLabels(size_t width, size_t shortest, size_t longest,
                        const std::function<Table(size_t label_width)>& make);

// Lines of at most `width` columns: the first after `lead`, the others under its end.
std::string Paragraph(std::string_view text, size_t width = kScreenColumns,
                      std::string_view lead = "");

// Yellow above 50% and red above 90%.
std::string ColourByLoad(std::string text, double percent, const TextStyle& style);

std::string Bold(std::string text, const TextStyle& style);

}  // namespace ridge
