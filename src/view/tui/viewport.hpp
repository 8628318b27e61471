#pragma once

#include <optional>

#include "view/tui/page.hpp"

namespace ridge::tui {

// The part of a page that is on the screen, and the selected line in it.
class Viewport {
 public:
  [[nodiscard]] size_t Top() const { return top_; }
  [[nodiscard]] size_t Left() const { return left_; }
  // Unset while no line in view can be selected.
  [[nodiscard]] std::optional<size_t> Cursor() const { return cursor_; }

  // After the page or its room has changed.
  void Settle(const Page& page);

  // To the next selectable line up (-1) or down (1); where none is near, scrolls by a line.
  void Step(const Page& page, int direction);
  void Scroll(const Page& page, ptrdiff_t lines);
  void PutCursorOnTop(const Page& page);
  // Returns whether there was anywhere to go.
  bool Pan(const Page& page, int direction);

 private:
  size_t top_ = 0;
  size_t left_ = 0;
  std::optional<size_t> cursor_;
};

// `position + distance`, kept between 0 and `last`.
size_t Moved(size_t position, ptrdiff_t distance, size_t last);

}  // namespace ridge::tui
