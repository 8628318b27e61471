#include "analysis/channels.hpp"

#include "metrics/layout.hpp"

namespace ridge {

Channels ChannelsOf(const Device& device, const CounterIndex& counters) {
  const auto fact = [&](std::string_view name) {
    return static_cast<int>(std::min<double>(device.Fact(name).value_or(1), kMostChannels));
  };
  const int columns = counters.ChannelColumns();
  if (fact("num_xcd") > 1 && columns == fact("l2_banks")) return {columns, fact("num_xcd")};
  return {std::max(columns, fact("total_l2_chan"))};
}

}  // namespace ridge
