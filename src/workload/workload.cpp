#include "workload/workload.hpp"

#include <algorithm>

namespace ridge {

const CounterColumn* Pass::Find(std::string_view counter) const {
  const auto found = std::ranges::find(counters, counter, &CounterColumn::name);
  return found == counters.end() ? nullptr : &*found;
}

size_t Workload::LaunchCount() const {
  if (!totals) return dispatches.size();
  size_t count = 0;
  for (const RankTime& rank : totals->ranks) count += rank.count;
  return count;
}

const Device& Workload::DeviceOf(int gpu_id) const {
  const auto found = std::ranges::find(devices, gpu_id, &Device::id);
  return found == devices.end() ? devices.front() : *found;
}

}  // namespace ridge
