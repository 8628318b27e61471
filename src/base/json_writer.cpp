#include "base/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

namespace ridge {

void JsonWriter::Token(std::string_view token) {
  if (needs_comma_) text_ += ',';
  text_ += token;
  needs_comma_ = true;
}

JsonWriter& JsonWriter::Key(std::string_view name) {
  Value(name);
  text_ += ':';
  needs_comma_ = false;
  return *this;
}

void JsonWriter::Value(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(text, is_plain)) {
    return Token(
        nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  Token("\"");
  text_.append(text) += '"';
}

void JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Token("null");
  // The shortest form of 1000000 is 1e+06, which readers would not take for a whole number.
  constexpr double kLargestExactInteger = 0x1p53;
  std::array<char, 32> digits;
  char* const end = digits.data() + digits.size();
  const bool is_whole = std::abs(number) <= kLargestExactInteger && number == std::floor(number);
  const auto result = is_whole ? std::to_chars(digits.data(), end, static_cast<int64_t>(number))
                               : std::to_chars(digits.data(), end, number);
  Token({digits.data(), result.ptr});
}

}  // namespace ridge
