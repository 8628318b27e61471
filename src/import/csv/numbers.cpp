#include "import/csv/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

bool AllDigits(std::string_view text) { return text.find_first_not_of(kDigits) == kNone; }

// Whether `text` is digits in groups of three, or of two before the last three as in India.
bool IsGrouped(std::string_view text, char mark) {
  const std::vector<std::string_view> groups = Split(text, mark);
  const auto is_group = [](std::string_view group) {
    return group.size() == 2 || group.size() == 3;
  };
  return groups.size() > 1 && std::ranges::all_of(groups, AllDigits) && !groups[0].empty() &&
         groups[0].size() <= 3 && groups[0][0] != '0' && groups.back().size() == 3 &&
         std::all_of(groups.begin() + 1, groups.end(), is_group);
}

// Whether `text` is a number if `decimal` is its decimal mark and `group` separates thousands.
bool Fits(std::string_view text, char decimal, char group) {
  const size_t exponent = text.find_first_of("eE");
  if (exponent != kNone && !ParseNumber(std::string("1").append(text.substr(exponent))))
    return false;
  const std::string_view mantissa = text.substr(0, exponent);
  const size_t mark = mantissa.find(decimal);
  const std::string_view whole = mantissa.substr(0, mark);
  return (AllDigits(whole) || (exponent == kNone && IsGrouped(whole, group))) &&
         (mark == kNone || AllDigits(mantissa.substr(mark + 1)));
}

// Apostrophes and spaces, plain or not, can only separate thousands.
std::string WithoutSpacing(std::string_view text) {
  for (const std::string_view mark : {" ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (text.find(mark) == kNone) continue;
    std::string spaced(text);
    for (size_t at = 0; (at = spaced.find(mark, at)) != kNone; ++at)
      spaced.replace(at, mark.size(), " ");
    if (!IsGrouped(std::string_view(spaced).substr(0, spaced.find_first_of(".,")), ' ')) break;
    std::erase(spaced, ' ');
    return spaced;
  }
  return std::string(text);
}

}  // namespace

DecimalMark DecimalMarkOf(std::string_view text) {
  if (text.find_first_of(kDigits) != 0 || text.find_first_of(".,") == kNone)
    return DecimalMark::kUnclear;
  const bool point = Fits(text, '.', ',');
  if (point == Fits(text, ',', '.')) return DecimalMark::kUnclear;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

std::optional<std::string> PlainNumber(std::string_view text, DecimalMark file_mark) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (file_mark == DecimalMark::kPoint && ParseNumber(text)) return std::string(text);
  std::string plain = WithoutSpacing(text);
  if (plain.find_first_of(".,") == kNone) return plain;
  DecimalMark mark = DecimalMarkOf(plain);
  if (mark == DecimalMark::kUnclear) mark = file_mark;
  const auto [decimal, group] =
      mark == DecimalMark::kComma ? std::pair(',', '.') : std::pair('.', ',');
  if (mark == DecimalMark::kUnclear || !Fits(plain, decimal, group)) return std::nullopt;
  std::erase(plain, group);
  std::ranges::replace(plain, decimal, '.');
  return plain;
}

std::optional<Timestamp> ParseTimestamp(std::string_view plain) {
  const std::optional<double> value = ParseNumber(plain);
  if (!value || std::signbit(*value) || *value >= 0x1p63) return std::nullopt;
  const size_t point = std::min(plain.find('.'), plain.size());
  const size_t exponent = plain.find_first_of("eE");
  if (exponent == kNone) {
    const std::optional<int64_t> whole = ParseInteger(plain.substr(0, point));
    if (!whole) return std::nullopt;
    return Timestamp{*whole, ParseNumber(plain.substr(point)).value_or(0)};
  }
  const double digits = static_cast<double>(point < exponent ? exponent - 1 : exponent);
  const double magnitude = std::floor(std::log10(std::max(*value, 1.0)));
  return Timestamp{static_cast<int64_t>(*value), *value - std::floor(*value),
                   std::pow(10.0, magnitude + 1 - digits)};
}

uint64_t ParseId(std::string_view text) {
  uint64_t id = 0;
  const bool is_hex = text.starts_with("0x");
  std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), id, is_hex ? 16 : 10);
  return id;
}

}  // namespace ridge
