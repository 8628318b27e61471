#include "base/terminal_text.hpp"

#include <algorithm>

namespace ridge {
namespace {

constexpr std::string_view kEllipsis = "..";

bool StartsCodePoint(char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; }

// The offset in bytes at which column `column` starts.
size_t OffsetOf(std::string_view text, size_t column) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (StartsCodePoint(text[offset]) && column-- == 0) return offset;
  }
  return text.size();
}

std::string Elide(std::string_view text, size_t width, size_t tail_share_percent) {
  const size_t full = DisplayWidth(text);
  if (full <= width) return std::string(text);
  if (width <= kEllipsis.size()) return std::string(kEllipsis.substr(0, width));
  const size_t kept = width - kEllipsis.size();
  const size_t tail = kept * tail_share_percent / 100;
  return std::string(text.substr(0, OffsetOf(text, kept - tail)))
      .append(kEllipsis)
      .append(text.substr(OffsetOf(text, full - tail)));
}

std::string Padding(std::string_view text, size_t width) {
  return std::string(width - std::min(width, DisplayWidth(text)), ' ');
}

}  // namespace

size_t DisplayWidth(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, StartsCodePoint));
}

std::string Printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 = byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (is_c1) ++i;
    result += (is_c1 || byte < 0x20 || byte == 0x7F) ? '?' : text[i];
  }
  return result;
}

std::string ElideEnd(std::string_view text, size_t width) { return Elide(text, width, 0); }
std::string ElideMiddle(std::string_view text, size_t width) { return Elide(text, width, 30); }

std::string PadRight(std::string_view text, size_t width) {
  return std::string(text) + Padding(text, width);
}

std::string PadLeft(std::string_view text, size_t width) {
  return Padding(text, width).append(text);
}

std::vector<std::string> Wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    size_t end = OffsetOf(text, std::max<size_t>(width, 1));
    if (end < text.size()) {
      if (const size_t space = text.rfind(' ', end); space != std::string_view::npos && space > 0) {
        end = space;
      }
    }
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
  return lines;
}

}  // namespace ridge
