#include "view/tui/viewport.hpp"

#include <algorithm>

namespace ridge::tui {
namespace {

// Lines kept in view around the cursor: enough for the title and headings above a first row.
constexpr size_t kContext = 2;
// Further beyond the screen than this, a selectable line is reached by scrolling.
constexpr size_t kReach = 4;
constexpr ptrdiff_t kPanColumns = 16;

size_t Beyond(size_t size, size_t room) { return size - std::min(size, room); }

}  // namespace

size_t Moved(size_t position, ptrdiff_t distance, size_t last) {
  const ptrdiff_t target = static_cast<ptrdiff_t>(position) + distance;
  return std::min(static_cast<size_t>(std::max<ptrdiff_t>(target, 0)), last);
}

void Viewport::Settle(const Page& page) {
  const std::vector<Line>& lines = page.Lines();
  top_ = std::min(top_, Beyond(lines.size(), page.Room().rows));
  if (left_ > 0) left_ = std::min(left_, Beyond(page.Width(), page.Room().columns));

  const size_t wanted = cursor_.value_or(top_);
  const auto distance = [&](size_t line) {
    return std::max(line, wanted) - std::min(line, wanted);
  };
  cursor_.reset();
  for (size_t line = top_; line < std::min(lines.size(), top_ + page.Room().rows); ++line) {
    if (lines[line].IsSelectable() && (!cursor_ || distance(line) < distance(*cursor_))) {
      cursor_ = line;
    }
  }
}

void Viewport::Step(const Page& page, int direction) {
  const std::vector<Line>& lines = page.Lines();
  const size_t rows = page.Room().rows;
  const size_t first = Beyond(top_, kReach);
  const size_t end = std::min(lines.size(), top_ + rows + kReach);
  // Going up from line 0 wraps round to beyond `end`.
  size_t line = cursor_ ? *cursor_ + direction : end;
  while (line >= first && line < end && !lines[line].IsSelectable()) line += direction;
  if (line >= first && line < end) {
    cursor_ = line;
    top_ = std::max(std::min(top_, Beyond(line, kContext)), Beyond(line + kContext + 1, rows));
  } else {
    top_ = Moved(top_, direction, lines.size());
  }
  Settle(page);
}

void Viewport::Scroll(const Page& page, ptrdiff_t lines) {
  top_ = Moved(top_, lines, page.Lines().size());
  if (cursor_) cursor_ = Moved(*cursor_, lines, page.Lines().size());
  Settle(page);
}

void Viewport::PutCursorOnTop(const Page& page) {
  top_ = cursor_.value_or(top_);
  Settle(page);
}

bool Viewport::Pan(const Page& page, int direction) {
  const size_t before = left_;
  left_ = Moved(left_, direction * kPanColumns, Beyond(page.Width(), page.Room().columns));
  return left_ != before;
}

}  // namespace ridge::tui
