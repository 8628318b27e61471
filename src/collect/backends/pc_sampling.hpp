#pragma once

#include <cstdint>
#include <string>

namespace ridge::collect {

struct PcSampling {
  // On AMD, "stochastic" or "host_trap"; empty for the best that the chip has.
  std::string method;
  // In cycles, or in microseconds for host_trap; 0 for the default.
  uint64_t interval = 0;

  // With the defaults filled in. Throws Error if `arch` cannot sample so.
  [[nodiscard]] PcSampling For(const std::string& arch) const;
};

}  // namespace ridge::collect
