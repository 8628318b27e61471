#include "record/amd_counter.hpp"

#include "base/text.hpp"

namespace ridge::record {

AmdCounter AmdCounter::Parse(std::string_view name) {
  const auto strip = [&](std::string_view ending) {
    if (!name.ends_with(ending)) return false;
    name.remove_suffix(ending.size());
    return true;
  };
  AmdCounter counter;
  if (const size_t bracket = name.find('['); bracket != std::string_view::npos && strip("]")) {
    const std::optional<int64_t> number = ParseInteger(name.substr(bracket + 1));
    if (number >= 0 && number <= UINT32_MAX) counter.instance = static_cast<uint32_t>(*number);
    name = name.substr(0, bracket);
    counter.unit = Unit::kChannel;
    if (strip("_se")) counter.unit = Unit::kShaderEngine;
    if (strip("_cu")) counter.unit = Unit::kComputeUnit;
  }
  strip("_sum");
  counter.accumulates = strip("_ACCUM");
  counter.event = name;
  return counter;
}

std::string WithoutInstance(std::string_view name) {
  const size_t bracket = name.find('[');
  return std::string(name.substr(0, bracket)) + (bracket == std::string_view::npos ? "" : "[]");
}

}  // namespace ridge::record
