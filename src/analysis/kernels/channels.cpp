#include "analysis/kernels/channels.hpp"

namespace ridge {

Channels ChannelsOf(const Device& device, const CounterIndex& counters) {
  const auto fact = [&](std::string_view name) {
    return static_cast<int>(
        std::min<double>(device.Fact(name).value_or(1), kMostInstances.channels));
  };
  const int columns = counters.Columns(Dimension::kChannel);
  if (fact("num_xcd") > 1 && columns == fact("l2_banks")) return {columns, fact("num_xcd")};
  return {std::max(columns, fact("total_l2_chan"))};
}

InstanceCounts InstancesOf(const Device& device, const CounterIndex& counters) {
  return {.channels = ChannelsOf(device, counters).count,
          .engines = std::max(counters.Columns(Dimension::kEngine), 1),
          .compute_units = std::max(counters.Columns(Dimension::kComputeUnit), 1)};
}

}  // namespace ridge
