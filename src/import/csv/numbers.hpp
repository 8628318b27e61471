#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "store/build/launch.hpp"

// Numbers as profilers, pandas and spreadsheets write them.
namespace ridge {

// The value of one to eight digits, or -1 if `text` is anything else. Reads eight bytes whatever
// the length, and converts them all at once.
inline int64_t ParseEightDigits(const char* text, size_t length) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word = (word ^ 0x3030303030303030) << (8 * (8 - length));
  if (((word + 0x7676767676767676) | word) & 0x8080808080808080) return -1;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<int64_t>((word * 10000 + (word >> 32)) & 0xFFFFFFFF);
}

// The value of one to sixteen digits, or -1. Eight bytes from the start must be readable.
inline int64_t ParseDigits(std::string_view text) {
  if (text.size() - 1 < 8) return ParseEightDigits(text.data(), text.size());
  if (text.size() - 1 >= 16) return -1;
  const int64_t high = ParseEightDigits(text.data(), text.size() - 8);
  const int64_t low = ParseEightDigits(text.data() + text.size() - 8, 8);
  return (high | low) < 0 ? -1 : high * 100'000'000 + low;
}

enum class DecimalMark { kUnclear, kPoint, kComma };

// What a number says about its file's decimal mark: "1,5" and "1.234.567" show a comma, while
// "1,234", "12" and text show nothing.
DecimalMark DecimalMarkOf(std::string_view text);

// `text` without digit grouping and with a decimal point, or nothing if that is ambiguous.
std::optional<std::string> PlainNumber(std::string_view text, DecimalMark file_mark);

// `plain` is a PlainNumber.
std::optional<Timestamp> ParseTimestamp(std::string_view plain);

// An address or another opaque number: "0x7f00", or in decimal. 0 if it is neither.
uint64_t ParseId(std::string_view text);

}  // namespace ridge
