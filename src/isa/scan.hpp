#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

// Taking assembly text apart. These are inline, as they run on each of millions of lines.
namespace ridge::isa {

inline bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsNameCharacter(char c) {
  return IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

using Words = std::initializer_list<std::string_view>;

inline bool IsAnyOf(std::string_view text, Words words) {
  return std::ranges::find(words, text) != words.end();
}
inline bool StartsWithAny(std::string_view text, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}
inline bool ContainsAny(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](auto part) { return Contains(text, part); });
}

inline std::string_view Strip(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

// All of `text` if it has no `mark`.
inline std::string_view Before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

// Nothing if `text` has no `mark`.
inline std::string_view After(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? "" : text.substr(at + mark.size());
}

// The Take functions remove from `text` what they return.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(part.size() + (part.size() < text.size() ? 1 : 0));
  return part;
}

inline std::string_view TakeWord(std::string_view& text) {
  size_t length = 0;
  while (length < text.size() && !IsBlank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text = Strip(text.substr(length));
  return word;
}

// What stands between the next two double quotes.
inline std::string_view TakeQuoted(std::string_view& text) {
  TakeUntil(text, '"');
  return TakeUntil(text, '"');
}

inline bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// "0x" overrides `base`. A number that `T` cannot hold is none.
template <typename T = uint32_t>
std::optional<T> TakeNumber(std::string_view& text, int base = 10) {
  if (TakePrefix(text, "0x")) base = 16;
  T number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return number;
}

// The number that `text` starts with.
template <typename T = uint32_t>
std::optional<T> NumberAt(std::string_view text, int base = 10) {
  return TakeNumber<T>(text, base);
}

}  // namespace ridge::isa
