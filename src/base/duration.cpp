#include "base/duration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {

std::optional<int64_t> ParseDurationNs(std::string_view option, std::string_view text) {
  if (text.empty()) return std::nullopt;
  using Unit = std::pair<std::string_view, double>;
  for (const auto& [unit, ns] : {Unit("ns", 1), {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"", 1e9}}) {
    if (!text.ends_with(unit)) continue;
    const double number = ParseNumber(text.substr(0, text.size() - unit.size())).value_or(-1);
    if (number >= 0) return std::llround(std::min(number * ns, 0x1p60));
  }
  throw UsageError("{} takes seconds, as in 2, 0.5 or 40ms, not '{}'", option, text);
}

}  // namespace ridge
