#pragma once

#include "metrics/counter_index.hpp"
#include "metrics/layout.hpp"

namespace ridge {

// The per-channel columns of L2 counters.
struct Channels {
  int count = 1;
  // Above 1 where each column is the sum over that channel of all dies, as rocprof v1 recorded it.
  int dies_per_column = 1;
};

Channels ChannelsOf(const Device& device, const CounterIndex& counters);

InstanceCounts InstancesOf(const Device& device, const CounterIndex& counters);

}  // namespace ridge
