#pragma once

#include "vulkan/api/api.hpp"
#include "vulkan/api/gpu.hpp"
#include "vulkan/sink.hpp"

namespace ridge::collector::vulkan {

// What was switched on in a device for the layer's use.
struct Abilities {
  bool invocations = false;
  bool statistics = false;
  bool counters = false;
  bool host_reset = false;
  bool readable_clock = false;
};

// What all parts of the layer share for one logical device. None of it changes.
struct Context {
  DeviceApi api;
  Gpu gpu;
  Abilities can;
  Sink& sink;
  Wishes wanted = sink.Wanted();
};

}  // namespace ridge::collector::vulkan
