#include "store/workload/workload.hpp"

#include <algorithm>
#include <cmath>

#include "select/timer_columns.hpp"

namespace ridge {

int64_t Dispatch::ShownEndNs() const {
  constexpr int64_t kLatestNs = int64_t{1} << 62;
  const bool lacks_length = end_ns != 0 && (duration_from_class || end_ns == start_ns);
  const bool fits = start_ns < kLatestNs && duration_ns < static_cast<double>(kLatestNs);
  return lacks_length && fits ? start_ns + std::llround(duration_ns) : end_ns;
}

void TimeGaps::Add(const Dispatch& dispatch) {
  borrowed += dispatch.duration_from_class;
  untimed += std::isnan(dispatch.duration_ns);
}

void TimeGaps::operator+=(const TimeGaps& other) {
  borrowed += other.borrowed;
  untimed += other.untimed;
}

void RankTime::Add(const Dispatch& dispatch) {
  ++count;
  gaps.Add(dispatch);
  if (!std::isnan(dispatch.duration_ns)) total_ns += dispatch.duration_ns;
}

const CounterColumn* Pass::Find(std::string_view counter) const {
  const auto found = std::ranges::find(counters, counter, &CounterColumn::name);
  return found == counters.end() ? nullptr : &*found;
}

bool Pass::IsFromTimer() const { return !counters.empty() && counters[0].name == kSpreadColumn; }

size_t Workload::LaunchCount() const {
  if (!totals) return preselection ? preselection->launches : dispatches.size();
  size_t count = 0;
  for (const RankTime& rank : totals->ranks) count += rank.count;
  return count;
}

const Device& Workload::DeviceOf(int gpu_id) const {
  const auto found = std::ranges::find(devices, gpu_id, &Device::id);
  return found == devices.end() ? devices.front() : *found;
}

}  // namespace ridge
