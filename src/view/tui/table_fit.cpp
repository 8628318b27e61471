#include "view/tui/table_fit.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge::tui {
namespace {

// In the order in which they go. The first two hold bars.
constexpr auto kDispensable = std::to_array<std::string_view>(
    {"",     "Launches", "Description", "Table",   "Std Dev",    "Q1",      "Q3",
     "Max",  "Min",      "Peak",        "Id",      "Difference", "GPU",     "Workgroup",
     "Grid", "Sum",      "95%",         "Longest", "LDS OP/B",   "L1 OP/B", "L2 OP/B"});

constexpr auto kAbbreviations =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"percent", "%"},
                                                                  {" per ", "/"},
                                                                  {"instructions", "instr"},
                                                                  {"requests", "req"},
                                                                  {"wavefront", "wave"},
                                                                  {"operations", "ops"},
                                                                  {"/second", "/s"}});

constexpr size_t kNarrowestWords = 10;

// Null for a number, or text that holds one.
const std::string* WordsIn(const Cell& cell) {
  if (cell.aligns_right || !std::isnan(cell.load_percent)) return nullptr;
  return std::get_if<std::string>(&cell.value);
}

void Abbreviate(Table& table) {
  for (std::string& heading : table.headings) {
    if (heading == "Pct of Peak") heading = "% Peak";
    if (heading == "Pct of roof") heading = "% Roof";
  }
  const size_t column = std::ranges::find(table.headings, "Unit") - table.headings.begin();
  for (Row& row : table.rows) {
    auto* unit = column < row.size() ? std::get_if<std::string>(&row[column].value) : nullptr;
    if (!unit) continue;
    for (const auto& [whole, brief] : kAbbreviations) {
      if (const size_t at = unit->find(whole); at != std::string::npos) {
        unit->replace(at, whole.size(), brief);
      }
    }
  }
}

void RoundLargeNumbers(Table& table) {
  constexpr double kLarge = 1e4;
  for (Row& row : table.rows) {
    for (Cell& cell : row) {
      const auto* number = std::get_if<double>(&cell.value);
      if (!number || !(std::abs(*number) >= kLarge)) continue;
      cell.value = Format("{}{}", cell.is_signed && *number > 0 ? "+" : "", CompactText(*number));
      cell.aligns_right = true;
    }
  }
}

// As in the memory chart. The explanation has the whole reason.
void ShortenReasons(Table& table) {
  for (Row& row : table.rows) {
    for (Cell& cell : row) {
      if (const auto* reason = std::get_if<Missing>(&cell.value)) {
        cell = QuantityCell(*reason == Missing::kNoActivity ? "idle" : "n/a");
      }
    }
  }
}

// Takes each of `excess` columns from where it wraps the fewest cells.
std::vector<size_t> WordWidths(const Table& table, size_t excess) {
  std::vector<std::vector<size_t>> lengths(table.headings.size(), {0});
  for (const Row& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (const std::string* words = WordsIn(row[i])) lengths[i].push_back(DisplayWidth(*words));
    }
  }
  std::vector<size_t> widths;
  for (std::vector<size_t>& column : lengths) {
    std::ranges::sort(column);
    widths.push_back(column.back());
  }
  const auto cost = [&](size_t i) {
    if (widths[i] <= kNarrowestWords) return PTRDIFF_MAX;
    return lengths[i].end() - std::ranges::lower_bound(lengths[i], widths[i]);
  };
  for (; excess > 0; --excess) {
    size_t best = 0;
    for (size_t i = 1; i < widths.size(); ++i) {
      if (cost(i) < cost(best) || (cost(i) == cost(best) && widths[i] > widths[best])) best = i;
    }
    if (cost(best) == PTRDIFF_MAX) break;
    --widths[best];
  }
  return widths;
}

}  // namespace

void DropColumns(std::initializer_list<std::string_view> headings, Table& table) {
  table.DropColumns([&](size_t column) {
    const std::string_view heading = table.headings[column];
    return std::ranges::count(headings, Trim(heading.substr(0, heading.find('(')))) > 0;
  });
}

std::vector<size_t> FitTable(size_t width, const TextStyle& style, Table& table) {
  const auto measure = [&] { return std::max(TableWidth(table, style), width) - width; };
  if (measure() > 0) Abbreviate(table);
  size_t excess = measure();
  for (const std::string_view heading : kDispensable) {
    if (excess == 0) break;
    const size_t columns = table.headings.size();
    DropColumns({heading}, table);
    if (table.headings.size() < columns) excess = measure();
  }
  if (excess > 0) RoundLargeNumbers(table);
  if (measure() > kNarrowestWords) ShortenReasons(table);
  return WordWidths(table, measure());
}

std::vector<Row> WrapRow(const Row& row, const std::vector<size_t>& widths) {
  std::vector<Row> rows{row};
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string* words = WordsIn(row[i]);
    if (!words || DisplayWidth(*words) <= widths[i]) continue;
    const std::vector<std::string> pieces = Wrap(*words, widths[i]);
    rows.resize(std::max(rows.size(), pieces.size()), Row(row.size()));
    for (size_t line = 0; line < pieces.size(); ++line) rows[line][i].value = pieces[line];
  }
  return rows;
}

}  // namespace ridge::tui
