#include "store/import_options.hpp"

#include <algorithm>
#include <set>

namespace ridge {

CounterFilter WantedCounters(const ImportOptions& options, std::span<const Device> devices) {
  if (!options.wanted_counters) return [](std::string_view) { return true; };
  std::set<std::string> asked;
  std::vector<CounterFilter> filters;
  for (const Device& device : devices) {
    if (asked.insert(device.arch).second) filters.push_back(options.wanted_counters(device));
  }
  return [filters = std::move(filters)](std::string_view counter) {
    return std::ranges::any_of(filters,
                               [&](const CounterFilter& wanted) { return wanted(counter); });
  };
}

}  // namespace ridge
