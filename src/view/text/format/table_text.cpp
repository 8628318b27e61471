#include "view/text/format/table_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

constexpr std::string_view kGap = "  ";
constexpr size_t kLongestRule = 80;

std::string CellText(const Cell& cell, int decimals) {
  const char* mark = cell.is_estimate ? "~" : cell.is_lower_bound ? ">" : "";
  if (const auto* text = std::get_if<std::string>(&cell.value))
    return Printable(*text).insert(0, mark);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) return std::to_string(*integer);
  if (const auto* reason = std::get_if<Missing>(&cell.value)) return MissingText(*reason);
  const auto* number = std::get_if<double>(&cell.value);
  if (!number || std::isnan(*number)) return "";
  return std::string(mark)
      .append(cell.is_signed && *number > 0 ? "+" : "")
      .append(FixedText(*number, decimals));
}

bool IsWords(const Cell& cell) {
  return std::holds_alternative<std::string>(cell.value) && !cell.aligns_right;
}

struct Column {
  size_t width = 0;
  size_t figure_width = 0;  // Of the cells that are not words, without their shares.
  size_t share_width = 0;
  bool aligns_right = true;
};

std::vector<Column> Measure(const Table& table, int decimals) {
  std::vector<Column> columns;
  for (const std::string& heading : table.headings) columns.push_back({DisplayWidth(heading)});
  table.ForEachRow([&](const Row& row) {
    for (size_t i = 0; i < row.size(); ++i) {
      Column& column = columns[i];
      size_t& width = IsWords(row[i]) ? column.width : column.figure_width;
      width = std::max(width, DisplayWidth(CellText(row[i], decimals)));
      column.share_width = std::max(column.share_width, ShareSuffix(row[i].share).size());
      if (IsWords(row[i])) column.aligns_right = false;
    }
  });
  for (Column& column : columns) {
    column.width = std::max(column.width, column.figure_width + column.share_width);
  }
  return columns;
}

std::string Padded(std::string text, const Column& column) {
  const size_t blanks = column.width - std::min(column.width, DisplayWidth(text));
  text.insert(column.aligns_right ? 0 : text.size(), blanks, ' ');
  return text;
}

void EndLine(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

}  // namespace

void WriteTableText(const Table& table, const TextStyle& style, const TextSink& write) {
  constexpr size_t kPieceBytes = size_t{1} << 16;
  const std::vector<Column> columns = Measure(table, style.decimals);
  std::string text;
  for (size_t i = 0; i < columns.size(); ++i) {
    text.append(Padded(Printable(table.headings[i]), columns[i])).append(kGap);
  }
  EndLine(text);
  for (const Column& column : columns) {
    // A last column of whole kernel names can be thousands wide.
    const size_t longest = &column == &columns.back() ? kLongestRule : SIZE_MAX;
    text.append(std::min(column.width, longest), '-').append(kGap);
  }
  EndLine(text);
  table.ForEachRow([&](const Row& row) {
    for (size_t i = 0; i < row.size(); ++i) {
      std::string cell = CellText(row[i], style.decimals);
      // Numbers stay under each other, whichever of them are followed by a share.
      if (columns[i].share_width > 0 && !IsWords(row[i])) {
        cell += PadRight(ShareSuffix(row[i].share), columns[i].share_width);
      }
      text += ColourByLoad(Padded(std::move(cell), columns[i]), row[i].load_percent, style);
      text += kGap;
    }
    EndLine(text);
    if (text.size() < kPieceBytes) return;
    write(text);
    text.clear();
  });
  write(text);
}

std::string TableText(const Table& table, const TextStyle& style) {
  std::string text;
  WriteTableText(table, style, [&](std::string_view piece) { text += piece; });
  return text;
}

size_t TableWidth(const Table& table, const TextStyle& style) {
  size_t width = 0;
  for (const Column& column : Measure(table, style.decimals)) width += column.width + kGap.size();
  return width - std::min(width, kGap.size());
}

std::string SpacedTable(const Table& table, const TextStyle& style) {
  return table.rows.empty() ? "" : "\n" + TableText(table, style);
}

Table WithLongestLabels(size_t width, size_t shortest, size_t longest,
                        const std::function<Table(size_t)>& make) {
  Table table = make(longest);
  while (longest > shortest && TableWidth(table, {}) > width) table = make(--longest);
  return table;
}

std::string Paragraph(std::string_view text, size_t width, std::string_view lead) {
  if (text.empty()) return "";
  return Format(
      "{}{}\n", lead,
      Join(Wrap(Printable(text), width - lead.size()), "\n" + std::string(lead.size(), ' ')));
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
