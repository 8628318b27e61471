#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "metrics/metric_value.hpp"

namespace ridge {

struct Cell {
  // A number that is kUnknown, like std::monostate, is an empty cell.
  std::variant<std::monostate, std::string, int64_t, double, Missing> value;
  double load_percent = kUnknown;  // Sets the colour.
  bool is_estimate = false;
  bool is_signed = false;     // A change, shown with its plus sign.
  bool aligns_right = false;  // For text that holds a quantity.
  bool is_lower_bound = false;
  // An estimate's time_coverage. Of several cells for one figure, only the first has it.
  float share = NAN;
};

using Row = std::vector<Cell>;
using RowSink = std::function<void(const Row&)>;

// A table before any format is chosen for it.
struct Table {
  std::string id;
  std::string title;
  std::vector<std::string> headings;
  std::vector<Row> rows;
  // In place of `rows` where they are too many to hold: makes them anew each time it is called.
  std::function<void(const RowSink&)> streamed_rows;

  void ForEachRow(const RowSink& take) const {
    if (streamed_rows) return streamed_rows(take);
    for (const Row& row : rows) take(row);
  }

  // Asks of each column, the last first.
  void DropColumns(const std::function<bool(size_t column)>& is_dropped) {
    for (auto column = std::ssize(headings); column-- > 0;) {
      if (!is_dropped(column)) continue;
      headings.erase(headings.begin() + column);
      for (Row& row : rows) {
        if (column < std::ssize(row)) row.erase(row.begin() + column);
      }
    }
  }
};

inline Cell TextCell(std::string_view text) { return {std::string(text)}; }
inline Cell OptionalText(std::string_view text) { return text.empty() ? Cell() : TextCell(text); }
inline Cell QuantityCell(std::string text) {
  return {.value = std::move(text), .aligns_right = true};
}
inline Cell NumberCell(double number) { return {number}; }
inline Cell ChangeCell(double change) { return {.value = change, .is_signed = true}; }

template <typename Integer>
Cell IntegerCell(Integer number) {
  return {static_cast<int64_t>(number)};
}

// Marks a cell that has a value. The `first` one of a figure also says what share it rests on.
inline Cell Estimated(Cell cell, const std::optional<Estimate>& estimate, bool first = true) {
  const auto* number = std::get_if<double>(&cell.value);
  if (!estimate || (number ? std::isnan(*number) : !cell.aligns_right)) return cell;
  cell.is_estimate = true;
  if (first) cell.share = static_cast<float>(estimate->time_coverage);
  return cell;
}

// One statistic of a metric. The `first` cell of a missing value says why it is missing.
inline Cell StatisticCell(const MetricValue& value, Statistic statistic, bool first = true) {
  if (value.missing) return first ? Cell{*value.missing} : Cell{};
  const bool is_load = statistic == Statistic::kPercentOfPeak;
  Cell cell{.value = value[statistic], .load_percent = is_load ? value[statistic] : kUnknown};
  if (statistic == Statistic::kPeak) return cell;
  return Estimated(std::move(cell), value.estimate, first);
}

}  // namespace ridge
