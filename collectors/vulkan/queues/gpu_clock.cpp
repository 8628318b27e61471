#include "vulkan/queues/gpu_clock.hpp"

#include <algorithm>
#include <cmath>

namespace ridge::collector::vulkan {

GpuClock::GpuClock(double period_ns, uint32_t valid_bits)
    : period_ns_(period_ns), unused_bits_(64 - valid_bits) {}

void GpuClock::Confine(uint64_t first, uint64_t last, int64_t earliest_ns, int64_t latest_ns) {
  const int64_t predicted_ns = anchor_ ? HostNanoseconds(first) : earliest_ns;
  const int64_t latest_start_ns = latest_ns - NanosecondsBetween(first, last);
  anchor_ = {first, std::max(earliest_ns, std::min(predicted_ns, latest_start_ns))};
}

int64_t GpuClock::HostNanoseconds(uint64_t ticks) const {
  return anchor_->host_ns + NanosecondsBetween(anchor_->ticks, ticks);
}

int64_t GpuClock::NanosecondsBetween(uint64_t from, uint64_t to) const {
  const int64_t ticks = static_cast<int64_t>((to - from) << unused_bits_) >> unused_bits_;
  return std::llround(static_cast<double>(ticks) * period_ns_);
}

}  // namespace ridge::collector::vulkan
