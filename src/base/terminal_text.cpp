#include "base/terminal_text.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>

namespace ridge {
namespace {

constexpr std::string_view kEllipsis = "..";

bool StartsCodePoint(char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; }

size_t ColumnsOf(std::string_view character) {
  if (character.size() < 3) return 1;  // The first wide character is U+1100.
  // The text is UTF-8 whatever the user's locale is.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t users = uselocale(utf8);
  wchar_t wide = 0;
  std::mbstate_t state{};
  std::mbrtowc(&wide, character.data(), character.size(), &state);
  const bool is_wide = wcwidth(wide) == 2;
  uselocale(users);
  return is_wide ? 2 : 1;
}

// The size in bytes of as many leading characters as fit in `width` columns.
size_t BytesThatFit(std::string_view text, size_t width) {
  size_t offset = 0;
  for (size_t used = 0; offset < text.size();) {
    const std::string_view character = CharacterAt(text, offset);
    used += ColumnsOf(character);
    if (used > width) break;
    offset += character.size();
  }
  return offset;
}

std::string Elide(std::string_view text, size_t width, size_t tail_share_percent) {
  const size_t full = DisplayWidth(text);
  if (full <= width) return std::string(text);
  if (width <= kEllipsis.size()) return std::string(kEllipsis.substr(0, width));
  const size_t kept = width - kEllipsis.size();
  const size_t tail = kept * tail_share_percent / 100;
  std::string_view ending = text.substr(BytesThatFit(text, full - tail));
  if (DisplayWidth(ending) > tail) ending.remove_prefix(CharacterAt(ending, 0).size());
  return std::string(text.substr(0, BytesThatFit(text, kept - tail)))
      .append(kEllipsis)
      .append(ending);
}

std::string Padding(std::string_view text, size_t width) {
  return std::string(width - std::min(width, DisplayWidth(text)), ' ');
}

}  // namespace

std::string_view CharacterAt(std::string_view text, size_t offset) {
  size_t end = offset + 1;
  while (end < text.size() && !StartsCodePoint(text[end])) ++end;
  return text.substr(offset, end - offset);
}

size_t CountCharacters(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, StartsCodePoint));
}

size_t DisplayWidth(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text.size();
  size_t width = 0;
  for (size_t offset = 0; offset < text.size();) {
    const std::string_view character = CharacterAt(text, offset);
    width += ColumnsOf(character);
    offset += character.size();
  }
  return width;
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
    size_t end = std::max(BytesThatFit(text, width), CharacterAt(text, 0).size());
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
