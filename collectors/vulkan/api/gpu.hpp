#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "record/records.hpp"
#include "vulkan/api/api.hpp"

namespace ridge::collector::vulkan {

// A physical device.
struct Gpu {
  Gpu(const InstanceApi& instance_api, VkPhysicalDevice device);

  [[nodiscard]] bool Has(const char* extension) const { return extensions.contains(extension); }
  [[nodiscard]] bool HasRegisterStatistics() const;
  [[nodiscard]] bool HasCounters() const;
  [[nodiscard]] bool HasReadableClock() const;
  [[nodiscard]] record::Device Describe() const;

  const InstanceApi& instance;
  VkPhysicalDevice handle;
  int32_t id;  // Its place in the instance's list.
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceFeatures features{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> families;
  std::set<std::string> extensions;
};

std::vector<VkPhysicalDevice> PhysicalDevices(const InstanceApi& instance);

// Only such queues can reset and copy queries.
inline bool RunsShaders(const VkQueueFamilyProperties& family) {
  return family.queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT);
}

}  // namespace ridge::collector::vulkan
