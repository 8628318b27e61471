#include "record/amd_counter.hpp"

#include <algorithm>

namespace ridge::record {

AmdCounter AmdCounter::Parse(std::string_view name) {
  const auto strip = [&](std::string_view ending) {
    if (!name.ends_with(ending)) return false;
    name.remove_suffix(ending.size());
    return true;
  };
  name = name.substr(0, name.find('['));
  strip("_sum");
  const bool accumulates = strip("_ACCUM");
  return {std::string(name), accumulates};
}

std::string AmdCounter::Block() const {
  return event.starts_with("SQC_") ? "SQ" : event.substr(0, event.find('_'));
}

std::string WithoutInstance(std::string_view name) {
  if (!name.ends_with(']')) return std::string(name);
  return std::string(name.substr(0, name.find_last_not_of("0123456789]") + 1)) + "]";
}

bool IsFalseZero(const Pass& pass, const std::vector<double>& values) {
  const auto cycles = std::ranges::find(pass.counters, kAmdCycleCounter);
  return cycles != pass.counters.end() && values[cycles - pass.counters.begin()] == 0 &&
         std::ranges::none_of(values, [](double value) { return value > 0; });
}

}  // namespace ridge::record
