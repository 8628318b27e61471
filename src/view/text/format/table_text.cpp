#include "view/text/format/table_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

constexpr std::string_view kGap = "  ";
constexpr size_t kLongestRule = 80;

std::string CellText(const Cell& cell, int decimals) {
  const char* mark = cell.is_estimate ? "~" : cell.is_lower_bound ? ">" : "";
  if (const auto* text = std::get_if<std::string>(&cell.value)) return mark + Printable(*text);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) return std::to_string(*integer);
  if (const auto* reason = std::get_if<Missing>(&cell.value)) return MissingText(*reason);
  const auto* number = std::get_if<double>(&cell.value);
  if (!number || std::isnan(*number)) return "";
  return Format("{}{}{}", mark, cell.is_signed && *number > 0 ? "+" : "",
                FixedText(*number, decimals));
}

// The cells as text, with each column's width and alignment.
struct Grid {
  std::vector<std::vector<std::string>> texts;
  std::vector<size_t> widths;
  std::vector<bool> aligns_right;

  Grid(const Table& table, int decimals) : aligns_right(table.headings.size(), true) {
    for (const std::string& heading : table.headings) widths.push_back(DisplayWidth(heading));
    std::vector<size_t> suffix_widths(widths.size());
    for (const Row& row : table.rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        suffix_widths[i] = std::max(suffix_widths[i], ShareSuffix(row[i].share).size());
      }
    }
    for (const Row& row : table.rows) {
      std::vector<std::string>& line = texts.emplace_back();
      for (size_t i = 0; i < row.size(); ++i) {
        line.push_back(CellText(row[i], decimals));
        const bool is_words =
            std::holds_alternative<std::string>(row[i].value) && !row[i].aligns_right;
        if (is_words) aligns_right[i] = false;
        // Numbers stay under each other, whichever of them are followed by a share.
        if (!is_words && suffix_widths[i] > 0) {
          line.back() += PadRight(ShareSuffix(row[i].share), suffix_widths[i]);
        }
        widths[i] = std::max(widths[i], DisplayWidth(line.back()));
      }
    }
  }

  [[nodiscard]] std::string Pad(std::string_view text, size_t column) const {
    return aligns_right[column] ? PadLeft(text, widths[column]) : PadRight(text, widths[column]);
  }
};

void EndLine(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

}  // namespace

std::string TableText(const Table& table, const TextStyle& style) {
  const Grid grid(table, style.decimals);
  std::string text;
  for (size_t i = 0; i < grid.widths.size(); ++i) {
    text.append(grid.Pad(Printable(table.headings[i]), i)).append(kGap);
  }
  EndLine(text);
  for (const size_t width : grid.widths) text.append(width, '-').append(kGap);
  // A last column of whole kernel names can be thousands wide.
  text.resize(text.size() - (grid.widths.back() - std::min(grid.widths.back(), kLongestRule)));
  EndLine(text);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    for (size_t i = 0; i < table.rows[row].size(); ++i) {
      text += ColourByLoad(grid.Pad(grid.texts[row][i], i), table.rows[row][i].load_percent, style);
      text += kGap;
    }
    EndLine(text);
  }
  return text;
}

size_t TableWidth(const Table& table, const TextStyle& style) {
  size_t width = 0;
  for (const size_t column : Grid(table, style.decimals).widths) width += column + kGap.size();
  return width - std::min(width, kGap.size());
}

std::string ColourByLoad(std::string text, double percent, const TextStyle& style) {
  if (!style.with_colour || !(percent > 50)) return text;
  return Format("\x1b[{}m{}\x1b[0m", percent > 90 ? 31 : 33, text);
}

std::string Bold(std::string text, const TextStyle& style) {
  if (!style.with_colour) return text;
  return Format("\x1b[1m{}\x1b[0m", text);
}

}  // namespace ridge
