#include "workload/workload.hpp"

#include <algorithm>

namespace ridge {

const CounterColumn* Pass::Find(std::string_view counter) const {
  const auto found = std::ranges::find(counters, counter, &CounterColumn::name);
  return found == counters.end() ? nullptr : &*found;
}

const Device& Workload::DeviceOf(int gpu_id) const {
  const auto found = std::ranges::find(devices, gpu_id, &Device::id);
  return found == devices.end() ? devices.front() : *found;
}

}  // namespace ridge
