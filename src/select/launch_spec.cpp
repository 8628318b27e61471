#include "select/launch_spec.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr uint64_t kOpenEnd = std::numeric_limits<uint64_t>::max();

uint64_t ParsePositive(std::string_view number, std::string_view whole) {
  const std::optional<int64_t> value = ParseInteger(number);
  if (value > 0) return static_cast<uint64_t>(*value);
  throw UsageError(
      "cannot read the launches '{}': the launches of each kernel are numbered from 1, as in 5, "
      "5,10, 10-20, 10- or 1-/5",
      whole);
}

}  // namespace

LaunchSpec::LaunchSpec(std::string_view text) {
  if (text.empty()) return;
  for (std::string_view part : Split(text, ',')) {
    Span span{.step = 1};
    if (const size_t slash = part.find('/'); slash != std::string_view::npos) {
      span.step = ParsePositive(part.substr(slash + 1), text);
      part = part.substr(0, slash);
    }
    const size_t dash = part.find_first_of("-:");
    span.first = span.last = ParsePositive(part.substr(0, dash), text);
    if (dash != std::string_view::npos) {
      const std::string_view last = Trim(part.substr(dash + 1));
      span.last = last.empty() ? kOpenEnd : ParsePositive(last, text);
    }
    if (span.last < span.first) throw UsageError("the launches '{}' end before they start", part);
    spans_.push_back(span);
  }
}

bool LaunchSpec::Contains(uint64_t launch) const {
  return TakesAll() || std::ranges::any_of(spans_, [&](const Span& span) {
           return launch >= span.first && launch <= span.last &&
                  (launch - span.first) % span.step == 0;
         });
}

bool LaunchSpec::TakesAtMost(uint64_t launches) const {
  for (const Span& span : spans_) {
    const uint64_t taken = (span.last - span.first) / span.step + 1;
    if (taken > launches) return false;
    launches -= taken;
  }
  return !TakesAll();
}

}  // namespace ridge
