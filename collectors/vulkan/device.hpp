#pragma once

#include "vulkan/api/handle_map.hpp"
#include "vulkan/context.hpp"
#include "vulkan/objects/command_pools.hpp"
#include "vulkan/objects/memory.hpp"
#include "vulkan/objects/pipelines.hpp"
#include "vulkan/queues/submissions.hpp"

namespace ridge::collector::vulkan {

// All that the layer keeps for a logical device. It must be destroyed while that is idle.
struct Device : Context {
  explicit Device(const Context& context) : Context(context) {}

  QueryStore queries{*this};
  Counters counters{*this};
  Pipelines pipelines{*this};
  Memory memory{*this};
  HandleMap<VkQueryPool, bool> statistics_pools;  // The program's.
  CommandPools command_pools{*this, queries, counters};
  Submissions submissions{*this, queries, [this] { Introduce(); }};

 private:
  // Tells the sink of the device, and of what cannot be measured on it and why.
  void Introduce();
};

}  // namespace ridge::collector::vulkan
