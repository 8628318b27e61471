#include "vulkan/api/device_request.hpp"

#include <algorithm>
#include <string_view>

#include <vulkan/vk_layer.h>

namespace ridge::collector::vulkan {
namespace {

// 0 for a structure that the layer does not know.
size_t SizeOf(VkStructureType type) {
  switch (type) {
    case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO:
      return sizeof(VkLayerDeviceCreateInfo);
    case VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO:
      return sizeof(VkDeviceGroupDeviceCreateInfo);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
      return sizeof(VkPhysicalDeviceFeatures2);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
      return sizeof(VkPhysicalDeviceVulkan11Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
      return sizeof(VkPhysicalDeviceVulkan12Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
      return sizeof(VkPhysicalDeviceVulkan13Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES:
      return sizeof(VkPhysicalDeviceHostQueryResetFeatures);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR:
      return sizeof(VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR);
    default:
      return 0;
  }
}

bool UsesTransferQueue(const VkDeviceCreateInfo& info, const Gpu& gpu) {
  return std::any_of(
      info.pQueueCreateInfos, info.pQueueCreateInfos + info.queueCreateInfoCount,
      [&](const auto& queues) { return !RunsShaders(gpu.families.at(queues.queueFamilyIndex)); });
}

}  // namespace

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original, const Gpu& gpu,
                             const Wishes& wanted)
    : info_(original),
      extensions_(original.ppEnabledExtensionNames,
                  original.ppEnabledExtensionNames + original.enabledExtensionCount) {
  if (!wanted.dispatches) return;
  CopyChain();
  // There is one profiling lock, and a program that asks for the extension wants it.
  const bool counts =
      wanted.counts && gpu.HasCounters() && !HasExtension(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
  granted_.invocations = gpu.features.pipelineStatisticsQuery && EnableInvocations();
  granted_.readable_clock =
      gpu.HasReadableClock() && AddExtension(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
  granted_.statistics =
      wanted.counts && gpu.HasRegisterStatistics() &&
      Enable(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
             &VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR::pipelineExecutableInfo) &&
      AddExtension(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  granted_.host_reset = (counts || (wanted.timeline && UsesTransferQueue(original, gpu))) &&
                        gpu.Has(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME) && EnableHostReset() &&
                        AddExtension(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
  granted_.counters =
      counts && granted_.host_reset &&
      Enable(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
             &VkPhysicalDevicePerformanceQueryFeaturesKHR::performanceCounterQueryPools) &&
      AddExtension(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
}

// Up to the first structure of unknown size. The rest stays the program's.
void DeviceRequest::CopyChain() {
  auto* last = reinterpret_cast<VkBaseOutStructure*>(&info_);
  while (last->pNext && SizeOf(last->pNext->sType) > 0) {
    last->pNext = Store(last->pNext, SizeOf(last->pNext->sType));
    last = last->pNext;
  }
}

VkBaseOutStructure* DeviceRequest::Store(const void* structure, size_t size) {
  const auto* bytes = static_cast<const std::byte*>(structure);
  return reinterpret_cast<VkBaseOutStructure*>(copies_.emplace_back(bytes, bytes + size).data());
}

template <typename Structure>
Structure* DeviceRequest::Writable(VkStructureType type) {
  const void* found = FindInChain(info_.pNext, type);
  if (!found) {
    const Structure blank{type, const_cast<void*>(info_.pNext)};
    found = info_.pNext = Store(&blank, sizeof blank);
  }
  for (std::vector<std::byte>& copy : copies_) {
    if (copy.data() == found) return reinterpret_cast<Structure*>(copy.data());
  }
  return nullptr;
}

template <typename Structure>
bool DeviceRequest::Enable(VkStructureType type, VkBool32 Structure::*feature) {
  if (auto* features = Writable<Structure>(type)) features->*feature = VK_TRUE;
  return FindInChain<Structure>(info_.pNext, type)->*feature;
}

bool DeviceRequest::HasExtension(const char* name) const {
  return std::ranges::count(extensions_, std::string_view(name)) > 0;
}

bool DeviceRequest::AddExtension(const char* name) {
  if (!HasExtension(name)) extensions_.push_back(name);
  info_.ppEnabledExtensionNames = extensions_.data();
  info_.enabledExtensionCount = static_cast<uint32_t>(extensions_.size());
  return true;
}

bool DeviceRequest::EnableInvocations() {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  if (const auto* chained = FindInChain<VkPhysicalDeviceFeatures2>(info_.pNext, kType)) {
    if (auto* copy = Writable<VkPhysicalDeviceFeatures2>(kType)) {
      copy->features.pipelineStatisticsQuery = VK_TRUE;
    }
    return chained->features.pipelineStatisticsQuery;
  }
  if (info_.pEnabledFeatures) features_ = *info_.pEnabledFeatures;
  features_.pipelineStatisticsQuery = VK_TRUE;
  info_.pEnabledFeatures = &features_;
  return true;
}

// A chain may not have both of these.
bool DeviceRequest::EnableHostReset() {
  constexpr VkStructureType kCore = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  return FindInChain(info_.pNext, kCore)
             ? Enable(kCore, &VkPhysicalDeviceVulkan12Features::hostQueryReset)
             : Enable(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                      &VkPhysicalDeviceHostQueryResetFeatures::hostQueryReset);
}

}  // namespace ridge::collector::vulkan
