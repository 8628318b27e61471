#pragma once

#include <string>

#include "base/file.hpp"
#include "tables/table.hpp"

namespace ridge {

struct TextStyle {
  int decimals = 2;
  bool with_colour = false;
};

// Headings, a rule and the rows, in aligned columns. The title is left to the caller.
void WriteTableText(const Table& table, const TextStyle& style, const TextSink& write);
std::string TableText(const Table& table, const TextStyle& style);

// Columns of the widest line that TableText would give.
size_t TableWidth(const Table& table, const TextStyle& style);

// Yellow above 50% and red above 90%.
std::string ColourByLoad(std::string text, double percent, const TextStyle& style);

std::string Bold(std::string text, const TextStyle& style);

}  // namespace ridge
