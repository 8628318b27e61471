#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"

// What the browser and the terminal say to each other.
namespace ridge::tui {

struct Size {
  size_t columns = 0;
  size_t rows = 0;
};

// A byte of text, or one of the values below.
using Key = int;
inline constexpr Key kTab = '\t';
inline constexpr Key kEnter = '\n';
inline constexpr Key kEscape = 27;
inline constexpr Key kBackspace = 127;
enum : Key { kUp = 256, kDown, kLeft, kRight, kPageUp, kPageDown, kHome, kEnd, kOtherKey };

// Text is styled by the escape sequences that the report's text writers use. These are their codes.
enum class Style : uint8_t {
  kPlain = 0,
  kBold = 1,
  kDim = 2,
  kReverse = 7,
  kRed = 31,
  kGreen = 32,
  kYellow = 33,
  kCyan = 36,
};

inline std::string Styled(Style style, std::string_view text) {
  return Format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

// A stretch of one row, which its text is cut or padded to fill.
struct Stretch {
  size_t row = 0;
  size_t column = 0;
  size_t width = 0;
  std::string text;
  bool is_highlighted = false;
  size_t skipped = 0;  // Columns of the text that are scrolled off to the left.
};

// Later stretches cover earlier ones.
using Frame = std::vector<Stretch>;

}  // namespace ridge::tui
