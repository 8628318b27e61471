#include "tables/wording/number_text.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "base/format.hpp"

namespace ridge {
namespace {

// Divides by 1000 for each suffix passed over. Whole numbers that need none keep their form.
std::string Scaled(double value, std::initializer_list<std::string_view> suffixes) {
  const auto* suffix = suffixes.begin();
  for (; std::abs(value) >= 999.5 && suffix + 1 != suffixes.end(); ++suffix) value /= 1000;
  const bool is_whole = suffix == suffixes.begin() && value == std::floor(value);
  const int decimals = is_whole || std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
  return FixedText(value, decimals).append(*suffix);
}

}  // namespace

std::string FixedText(double value, int decimals) {
  if (value == 0) return Format("{:.{}f}", 0.0, decimals);
  const bool would_vanish = std::abs(value) < 0.5 * std::pow(10.0, -decimals);
  return would_vanish ? Format("{:.1e}", value) : Format("{:.{}f}", value, decimals);
}

std::string CompactText(double value) {
  const bool is_short = std::abs(value) < 10000 && value == std::floor(value);
  return is_short ? FixedText(value, 0) : Scaled(value, {"", "k", "M", "G", "T", "P"});
}

std::string DurationText(double nanoseconds) {
  return std::isnan(nanoseconds) ? "unknown" : Scaled(nanoseconds, {" ns", " us", " ms", " s"});
}

std::string RateText(double value, std::string_view giga_unit) {
  return Scaled(value, {" G", " T", " P"}).append(giga_unit.substr(1));
}

std::string PowerOfTenText(double power) {
  if (power < 3 || power >= 18) return Format("{:g}", std::pow(10.0, power));
  return Format("{:g}{}", std::pow(10.0, std::fmod(power, 3)),
                "kMGTP"[static_cast<int>(power) / 3 - 1]);
}

std::string MissingText(Missing reason) {
  std::string text(Name(reason));
  std::ranges::replace(text, '_', ' ');
  return text;
}

}  // namespace ridge
