#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ridge {

std::string_view Trim(std::string_view text);
std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);
std::string Capitalized(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);

// Keeps empty parts. The views point into `text`.
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);

// All of `text`, less surrounding blanks, must be the number. Infinity and NaN are not numbers.
std::optional<double> ParseNumber(std::string_view text);
std::optional<int64_t> ParseInteger(std::string_view text);

// "1 kernel", "3 kernels", "2 dispatches".
std::string Count(size_t count, std::string_view noun);

}  // namespace ridge
