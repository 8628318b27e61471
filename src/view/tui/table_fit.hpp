#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "view/text/format/table_text.hpp"

// Getting the report's tables into a narrow pane.
namespace ridge::tui {

// Below this width, tables of kernels give up columns to have room for the names.
inline constexpr size_t kNarrowPane = 84;

// A heading matches without its unit: "Sum" drops "Sum(ns)".
void DropColumns(std::initializer_list<std::string_view> headings, Table& table);

inline constexpr size_t kShortestLabel = 12;
inline constexpr size_t kLongestLabel = 60;

// Shortens units, drops the least needed columns and rounds large numbers, until the table fits
// `width`. Returns the room for each column's words: less than they need, if it still does not.
std::vector<size_t> FitTable(size_t width, const TextStyle& style, Table& table);

// A row as the lines that it takes with its words wrapped at `widths`.
std::vector<Row> WrapRow(const Row& row, const std::vector<size_t>& widths);

}  // namespace ridge::tui
