#pragma once

#include <cstdint>
#include <optional>

namespace ridge::collector::vulkan {

// Places one queue's timestamps on the host's monotonic clock.
class GpuClock {
 public:
  // A tick takes `period_ns`, and the count wraps around after `valid_bits`, from 1 to 64.
  GpuClock(double period_ns, uint32_t valid_bits);

  // Both clocks as the driver read them at one moment.
  void Calibrate(uint64_t ticks, int64_t host_ns) { anchor_ = {ticks, host_ns}; }
  // For drivers that cannot do that. Work from `first` to `last` began after `earliest_ns` and
  // ended before `latest_ns`; the clock moves no more than it takes to make that so.
  void Confine(uint64_t first, uint64_t last, int64_t earliest_ns, int64_t latest_ns);

  // For ticks within half a turn of the last call to one of the above.
  [[nodiscard]] int64_t HostNanoseconds(uint64_t ticks) const;
  // Negative if `to` is the earlier.
  [[nodiscard]] int64_t NanosecondsBetween(uint64_t from, uint64_t to) const;

 private:
  struct Anchor {
    uint64_t ticks;
    int64_t host_ns;
  };

  double period_ns_;
  uint32_t unused_bits_;
  std::optional<Anchor> anchor_;
};

}  // namespace ridge::collector::vulkan
