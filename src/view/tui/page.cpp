#include "view/tui/page.hpp"

#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "view/tui/table_fit.hpp"

namespace ridge::tui {

size_t Page::Width() const {
  size_t width = 0;
  for (const Line& line : lines_) {
    size_t own = DisplayWidth(line.text);
    for (size_t at = 0; (at = line.text.find('\x1b', at)) != std::string::npos; ++at) {
      own -= line.text.find('m', at) + 1 - at;
    }
    width = std::max(width, own);
  }
  return width;
}

void Page::AddGap() {
  if (!lines_.empty() && !lines_.back().text.empty()) lines_.emplace_back();
}

void Page::AddParagraph(std::string_view text, Style style) {
  for (const std::string& line : Wrap(Printable(text), room_.columns)) Add({Styled(style, line)});
}

void Page::AddText(std::string_view text) {
  if (text.empty()) return;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : Split(text, '\n')) Add({Printable(line)});
}

void Page::AddTable(Table table, const std::vector<Entries>& entries) {
  if (table.rows.empty()) return;
  const TextStyle style{presentation_.decimals, true};
  const std::vector<size_t> widths = FitTable(room_.columns, style, table);
  std::vector<Row> rows;
  std::vector<Entries> entries_of_lines;
  for (size_t i = 0; i < table.rows.size(); ++i) {
    entries_of_lines.push_back(entries.empty() ? Entries() : entries[i]);
    for (Row& row : WrapRow(table.rows[i], widths)) rows.push_back(std::move(row));
    entries_of_lines.resize(rows.size());
  }
  table.rows = std::move(rows);

  AddGap();
  AddParagraph(Trim(Format("{} {}", table.id, table.title)), Style::kBold);
  const std::string text = TableText(table, style);
  const std::vector<std::string_view> lines = Split(text, '\n');
  // Dim headings do the work of the rule below them.
  constexpr size_t kFirstRow = 2;
  Add({Styled(Style::kDim, lines.front())});
  for (size_t i = 0; i < table.rows.size(); ++i) {
    Add({std::string(lines[kFirstRow + i]), std::move(entries_of_lines[i])});
  }
}

}  // namespace ridge::tui
