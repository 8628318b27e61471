// The layer's entry points, and the making and ending of instances and devices.

#include <algorithm>
#include <array>
#include <string_view>

#include "vulkan/api/device_request.hpp"
#include "vulkan/collector.hpp"
#include "vulkan/hooks/hooks.hpp"

// After api.hpp, which keeps the loader's prototypes out.
#include <vulkan/vk_layer.h>

namespace ridge::collector::vulkan {
namespace {

// Every dispatchable object starts with a pointer that it shares with its instance or device.
const void* KeyOf(const void* handle) { return *static_cast<const void* const*>(handle); }

// Never destroyed, as programs use Vulkan while they exit.
template <typename State>
HandleMap<const void*, State*>& Registry() {
  static auto* const registry = new HandleMap<const void*, State*>;
  return *registry;
}

// The loader's way down from here, which each layer moves on by one.
template <typename Info>
Info& LinkIn(const void* chain, VkStructureType type) {
  const auto* info = FindInChain<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = FindInChain<Info>(info->pNext, type);
  return const_cast<Info&>(*info);
}

// On Vulkan 1.0, the device extensions that the layer uses depend on this one.
std::vector<const char*> InstanceExtensions(const VkInstanceCreateInfo& info) {
  constexpr const char* kNeeded = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  std::vector<const char*> names(info.ppEnabledExtensionNames,
                                 info.ppEnabledExtensionNames + info.enabledExtensionCount);
  const bool is_core =
      info.pApplicationInfo && info.pApplicationInfo->apiVersion >= VK_API_VERSION_1_1;
  if (!is_core && std::ranges::count(names, std::string_view(kNeeded)) == 0) {
    names.push_back(kNeeded);
  }
  return names;
}

VKAPI_ATTR VkResult CreateInstance(const VkInstanceCreateInfo* original,
                                   const VkAllocationCallbacks* allocator,
                                   VkInstance* instance) try {
  auto& link = LinkIn<VkLayerInstanceCreateInfo>(original->pNext,
                                                 VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  const PFN_vkGetInstanceProcAddr find = link.u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link.u.pLayerInfo = link.u.pLayerInfo->pNext;
  const std::vector<const char*> extensions = InstanceExtensions(*original);
  VkInstanceCreateInfo info = *original;
  info.ppEnabledExtensionNames = extensions.data();
  info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      &info, allocator, instance);
  if (result == VK_SUCCESS) {
    Registry<InstanceApi>().Set(KeyOf(*instance), new InstanceApi{*instance, find});
  }
  return result;
} catch (const std::exception&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void DestroyInstance(VkInstance instance, const VkAllocationCallbacks* allocator) {
  if (!instance) return;
  const std::unique_ptr<InstanceApi> api(Registry<InstanceApi>().Remove(KeyOf(instance)));
  api->DestroyInstance(instance, allocator);
}

// Each GPU of a group would write its own copy of every query.
Sink& SinkFor(const VkDeviceCreateInfo& info) {
  static Sink& nothing = *new Sink;
  Sink& sink = Collector::Here().GetSink();
  const auto* group = FindInChain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  if (!group || group->physicalDeviceCount <= 1) return sink;
  sink.AddNote("device_group", "Vulkan devices that span several GPUs are not recorded.");
  return nothing;
}

VKAPI_ATTR VkResult CreateDevice(VkPhysicalDevice physical_device,
                                 const VkDeviceCreateInfo* original,
                                 const VkAllocationCallbacks* allocator, VkDevice* handle) try {
  auto& link =
      LinkIn<VkLayerDeviceCreateInfo>(original->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const VkLayerDeviceLink next = *link.u.pLayerInfo;
  link.u.pLayerInfo = next.pNext;
  const Gpu gpu(*Registry<InstanceApi>().Get(KeyOf(physical_device)), physical_device);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      next.pfnNextGetInstanceProcAddr(gpu.instance.handle, "vkCreateDevice"));
  Sink& sink = SinkFor(*original);
  const TimedCall timed(sink, "vkCreateDevice");

  const DeviceRequest request(*original, gpu, sink.Wanted());
  Abilities granted = request.Granted();
  if (create(physical_device, &request.Info(), allocator, handle) != VK_SUCCESS) {
    // The additions may be to blame.
    granted = {};
    link.u.pLayerInfo = next.pNext;
    const VkResult result = create(physical_device, original, allocator, handle);
    if (result != VK_SUCCESS) return result;
  }
  auto* device = new Device({{*handle, next.pfnNextGetDeviceProcAddr}, gpu, granted, sink});
  Registry<Device>().Set(KeyOf(*handle), device);
  Collector::Here().Watch(*device);
  return VK_SUCCESS;
} catch (const std::exception&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void DestroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (!handle) return;
  Device* device = Registry<Device>().Remove(KeyOf(handle));
  const PFN_vkDestroyDevice destroy = device->api.DestroyDevice;
  if (Collector::Release(*device)) delete device;
  destroy(handle, allocator);
}

PFN_vkVoidFunction FindHook(std::span<const Hook> hooks, std::string_view name) {
  const auto found = std::ranges::find(hooks, name, &Hook::name);
  return found == hooks.end() ? nullptr : found->function;
}

// Only a function that exists is replaced.
PFN_vkVoidFunction Replace(const char* name, PFN_vkVoidFunction next, const Wishes& wanted) {
  if (!next || !wanted.dispatches) return next;
  for (const std::span<const Hook> hooks :
       {CommandHooks(), QueueHooks(), ObjectHooks(),
        wanted.timeline ? TransferHooks() : std::span<const Hook>()}) {
    if (const PFN_vkVoidFunction hook = FindHook(hooks, name)) return hook;
  }
  return next;
}

VKAPI_ATTR PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char* name) {
  const std::array own{RIDGE_HOOK(GetDeviceProcAddr), RIDGE_HOOK(DestroyDevice)};
  if (const PFN_vkVoidFunction hook = FindHook(own, name)) return hook;
  const Device& device = DeviceOf(handle);
  return Replace(name, device.api.find(handle, name), device.wanted);
}

VKAPI_ATTR PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  const std::array own{RIDGE_HOOK(GetInstanceProcAddr), RIDGE_HOOK(GetDeviceProcAddr),
                       RIDGE_HOOK(CreateInstance), RIDGE_HOOK(DestroyInstance),
                       RIDGE_HOOK(CreateDevice)};
  if (const PFN_vkVoidFunction hook = FindHook(own, name)) return hook;
  const InstanceApi* api = instance ? Registry<InstanceApi>().Get(KeyOf(instance)) : nullptr;
  if (!api) return nullptr;
  // These belong to an instance extension, so the loader asks for them here.
  const bool is_debug_utility = std::string_view(name).find("DebugUtils") != std::string_view::npos;
  return Replace(name, api->find(instance, name), {.dispatches = is_debug_utility});
}

}  // namespace

Device& DeviceOf(const void* handle) { return *Registry<Device>().Get(KeyOf(handle)); }

#pragma GCC visibility push(default)
extern "C" {

VKAPI_ATTR PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  return GetInstanceProcAddr(instance, name);
}

VKAPI_ATTR PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char* name) {
  return GetDeviceProcAddr(device, name);
}

// Android has no manifests, and asks the layer itself.
VKAPI_ATTR VkResult vkEnumerateInstanceLayerProperties(uint32_t* count, VkLayerProperties* layers) {
  if (layers && *count == 0) return VK_INCOMPLETE;
  if (layers) *layers = {"VK_LAYER_RIDGE_profiler", VK_HEADER_VERSION_COMPLETE, 1, "Ridge"};
  *count = 1;
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult vkEnumerateDeviceLayerProperties(VkPhysicalDevice /*device*/, uint32_t* count,
                                                     VkLayerProperties* layers) {
  return vkEnumerateInstanceLayerProperties(count, layers);
}

VKAPI_ATTR VkResult vkEnumerateInstanceExtensionProperties(const char* /*layer*/, uint32_t* count,
                                                           VkExtensionProperties* /*extensions*/) {
  *count = 0;
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice /*device*/,
                                                         const char* layer, uint32_t* count,
                                                         VkExtensionProperties* extensions) {
  return vkEnumerateInstanceExtensionProperties(layer, count, extensions);
}
}
#pragma GCC visibility pop

}  // namespace ridge::collector::vulkan
