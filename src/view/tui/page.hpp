#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/report.hpp"
#include "tables/table.hpp"
#include "view/tui/screen.hpp"

namespace ridge::tui {

// The metrics of one row of a table. They point into a report.
using Entries = std::vector<const Entry*>;

struct Line {
  std::string text;
  Entries entries;           // What Enter explains.
  std::optional<int> block;  // What Enter opens or closes.

  [[nodiscard]] bool IsSelectable() const { return !entries.empty() || block; }
};

// The lines of a view, laid out for the room that they have.
class Page {
 public:
  Page(Size room, Presentation presentation)
      : room_(room), presentation_(std::move(presentation)) {}

  [[nodiscard]] Size Room() const { return room_; }
  [[nodiscard]] const Presentation& GetPresentation() const { return presentation_; }
  [[nodiscard]] const std::vector<Line>& Lines() const { return lines_; }
  // Of the widest line.
  [[nodiscard]] size_t Width() const;

  void Add(Line line) { lines_.push_back(std::move(line)); }
  // An empty line, except at the top or after another.
  void AddGap();
  // Any text, wrapped.
  void AddParagraph(std::string_view text, Style style = Style::kPlain);
  // Lines that a text writer has laid out.
  void AddText(std::string_view text);
  // After a gap and the title. `entries` is empty, or has an element for each row.
  void AddTable(Table table, const std::vector<Entries>& entries = {});

 private:
  Size room_;
  Presentation presentation_;
  std::vector<Line> lines_;
};

}  // namespace ridge::tui
