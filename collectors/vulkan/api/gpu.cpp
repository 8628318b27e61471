#include "vulkan/api/gpu.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "record/device_model.hpp"

namespace ridge::collector::vulkan {
namespace {

std::string YesOrNo(bool value) { return value ? "yes" : "no"; }

std::string VersionText(uint32_t version) {
  return Format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                VK_API_VERSION_PATCH(version));
}

// NVIDIA packs its version in a way of its own.
std::string DriverVersion(const VkPhysicalDeviceProperties& properties) {
  constexpr uint32_t kNvidia = 0x10de;
  const uint32_t version = properties.driverVersion;
  if (properties.vendorID != kNvidia) return VersionText(version);
  return Format("{}.{}.{:02}", version >> 22, version >> 14 & 0xff, version >> 6 & 0xff);
}

}  // namespace

std::vector<VkPhysicalDevice> PhysicalDevices(const InstanceApi& instance) {
  return Enumerate<VkPhysicalDevice>([&](uint32_t* count, VkPhysicalDevice* devices) {
    instance.EnumeratePhysicalDevices(instance.handle, count, devices);
  });
}

Gpu::Gpu(const InstanceApi& instance_api, VkPhysicalDevice device)
    : instance(instance_api), handle(device) {
  const std::vector<VkPhysicalDevice> all = PhysicalDevices(instance);
  id = static_cast<int32_t>(std::ranges::find(all, device) - all.begin());
  instance.GetPhysicalDeviceProperties(device, &properties);
  instance.GetPhysicalDeviceFeatures(device, &features);
  instance.GetPhysicalDeviceMemoryProperties(device, &memory);
  families = Enumerate<VkQueueFamilyProperties>([&](uint32_t* count, auto* items) {
    instance.GetPhysicalDeviceQueueFamilyProperties(device, count, items);
  });
  const auto listed = Enumerate<VkExtensionProperties>([&](uint32_t* count, auto* items) {
    instance.EnumerateDeviceExtensionProperties(device, nullptr, count, items);
  });
  for (const VkExtensionProperties& extension : listed) extensions.insert(extension.extensionName);
}

bool Gpu::HasRegisterStatistics() const {
  return Has(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
}

// A command buffer that uses a performance query may not reset it.
bool Gpu::HasCounters() const {
  return Has(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) &&
         Has(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
}

bool Gpu::HasReadableClock() const {
  if (!Has(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)) return false;
  const auto domains = Enumerate<VkTimeDomainEXT>([&](uint32_t* count, auto* items) {
    instance.GetPhysicalDeviceCalibrateableTimeDomainsEXT(handle, count, items);
  });
  return std::ranges::count(domains, VK_TIME_DOMAIN_DEVICE_EXT) > 0;
}

record::Device Gpu::Describe() const {
  const bool has_timestamps = std::ranges::any_of(families, [](const auto& family) {
    return RunsShaders(family) && family.timestampValidBits > 0;
  });
  const VkPhysicalDeviceLimits& limits = properties.limits;
  return {id,
          "vulkan",
          "vulkan",
          record::ModelOfProduct(properties.deviceName),
          {{"product_name", properties.deviceName},
           {"driver_version", DriverVersion(properties)},
           {"vulkan_version", VersionText(properties.apiVersion)},
           {"workgroup_max_size", std::to_string(limits.maxComputeWorkGroupInvocations)},
           {"timestamp_period_ns", Format("{:g}", limits.timestampPeriod)},
           {"has_timestamps", YesOrNo(has_timestamps)},
           {"has_invocation_counts", YesOrNo(features.pipelineStatisticsQuery)},
           {"has_register_statistics", YesOrNo(HasRegisterStatistics())},
           {"has_counters", YesOrNo(HasCounters())}},
          properties.vendorID};
}

}  // namespace ridge::collector::vulkan
