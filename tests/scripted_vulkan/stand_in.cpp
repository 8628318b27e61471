// A layer that makes lavapipe look like a discrete GPU, for one instance at a time:
//
// - Family 0 has two queues, and family 1 one that only transfers. All lead to the one real queue.
// - Memory type 1 is the host's.
// - Every pipeline has 40 VGPRs, 3 spilled ones, 1,234 bytes of code and, as NVIDIA's driver would
//   put it, 16 of local memory.
// - There are five counters, of which two fit in a pass. Their values follow from the workgroups.
//
// The variable STAND_IN may take things away: "timestamps", "clock" or "lock".

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>

#include "vulkan/api/api.hpp"

// After api.hpp, which keeps the loader's prototypes out.
#include <vulkan/vk_layer.h>

namespace {

using ridge::collector::vulkan::Enumerate;
using ridge::collector::vulkan::FindInChain;
using ridge::collector::vulkan::InstanceApi;
using Allocator = const VkAllocationCallbacks*;

// Bound at once, as the loader later leads back to the top of the chain.
InstanceApi next{nullptr, [](VkInstance, const char*) { return PFN_vkVoidFunction(); }};
VkDevice device;
PFN_vkGetDeviceProcAddr find_in_device;
#define NEXT(name) reinterpret_cast<PFN_vk##name>(find_in_device(device, "vk" #name))

bool Lacks(std::string_view what) {
  const char* value = std::getenv("STAND_IN");
  return value && value == what;
}

template <typename Item>
VkResult Give(const std::vector<Item>& items, uint32_t* count, Item* out) {
  if (out) std::copy_n(items.begin(), std::min<size_t>(*count, items.size()), out);
  *count = items.size();
  return VK_SUCCESS;
}

template <typename Info>
auto TakeLink(const void* chain, VkStructureType type) {
  const auto* info = FindInChain<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = FindInChain<Info>(info->pNext, type);
  auto& link = const_cast<Info*>(info)->u.pLayerInfo;
  return *std::exchange(link, link->pNext);
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, Allocator allocator, VkInstance* made) {
  const PFN_vkGetInstanceProcAddr find =
      TakeLink<VkLayerInstanceCreateInfo>(info->pNext,
                                          VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          .pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      info, allocator, made);
  next = {*made, find};
  return result;
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char* layer,
                                            uint32_t* count, VkExtensionProperties* out) {
  auto extensions = Enumerate<VkExtensionProperties>([&](uint32_t* size, auto* items) {
    next.EnumerateDeviceExtensionProperties(gpu, layer, size, items);
  });
  extensions.push_back({VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, 1});
  extensions.push_back({VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, 1});
  std::erase_if(extensions, [](const VkExtensionProperties& extension) {
    return Lacks("clock") && std::strstr(extension.extensionName, "calibrated_timestamps");
  });
  return Give(extensions, count, out);
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice /*gpu*/, uint32_t* count,
                                            VkQueueFamilyProperties* out) {
  const uint32_t bits = Lacks("timestamps") ? 0 : 36;
  Give<VkQueueFamilyProperties>({{VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 2, bits, {1, 1, 1}},
                                 {VK_QUEUE_TRANSFER_BIT, 1, bits, {1, 1, 1}}},
                                count, out);
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice gpu,
                                       VkPhysicalDeviceMemoryProperties* out) {
  next.GetPhysicalDeviceMemoryProperties(gpu, out);
  out->memoryTypeCount = 2;
  out->memoryTypes[1] = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                         VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
}

void GetBufferMemoryRequirements(VkDevice /*device*/, VkBuffer buffer, VkMemoryRequirements* out) {
  NEXT(GetBufferMemoryRequirements)(device, buffer, out);
  out->memoryTypeBits = 0b11;
}

VkResult AllocateMemory(VkDevice /*device*/, const VkMemoryAllocateInfo* original,
                        Allocator allocator, VkDeviceMemory* memory) {
  VkMemoryAllocateInfo info = *original;
  info.memoryTypeIndex = 0;
  return NEXT(AllocateMemory)(device, &info, allocator, memory);
}

// Lavapipe would refuse the two features, which Ridge puts at the head of the chain.
VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo* original, Allocator allocator,
                      VkDevice* made) {
  find_in_device = TakeLink<VkLayerDeviceCreateInfo>(original->pNext,
                                                     VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
                       .pfnNextGetDeviceProcAddr;
  VkDeviceCreateInfo info = *original;
  for (const VkStructureType type :
       {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR}) {
    if (const VkBaseInStructure* feature = FindInChain(info.pNext, type))
      info.pNext = feature->pNext;
  }
  VkDeviceQueueCreateInfo one_queue = info.pQueueCreateInfos[0];
  one_queue.queueCount = info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &one_queue;
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(
      next.find(next.handle, "vkCreateDevice"))(gpu, &info, allocator, made);
  device = *made;
  return result;
}

VkResult CreateCommandPool(VkDevice /*device*/, const VkCommandPoolCreateInfo* original,
                           Allocator allocator, VkCommandPool* pool) {
  VkCommandPoolCreateInfo info = *original;
  info.queueFamilyIndex = 0;
  return NEXT(CreateCommandPool)(device, &info, allocator, pool);
}

// Guards the real queue, for which lavapipe also waits when it is asked for a query's result, and
// all that follows.
std::mutex mutex;

void GetDeviceQueue(VkDevice /*device*/, uint32_t family, uint32_t index, VkQueue* queue) {
  static std::array<void*, 3> dispatch_pointers;
  void*& pointer = dispatch_pointers.at(2 * family + index);
  pointer = *reinterpret_cast<void**>(device);
  *queue = reinterpret_cast<VkQueue>(&pointer);
}

VkQueue RealQueue() {
  VkQueue queue = nullptr;
  NEXT(GetDeviceQueue)(device, 0, 0, &queue);
  return queue;
}

struct CounterQuery {
  uint32_t workgroups = 0;
  VkCommandBuffer commands = nullptr;
  bool has_run = false;
};
struct CounterPool {
  std::vector<uint32_t> counters;
  std::map<uint32_t, CounterQuery> queries;
};
std::map<VkQueryPool, CounterPool> counter_pools;
CounterQuery* active_query;

VkResult QueueSubmit(VkQueue /*queue*/, uint32_t count, const VkSubmitInfo* batches,
                     VkFence fence) {
  const std::lock_guard lock(mutex);
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    const std::span buffers(batch.pCommandBuffers, batch.commandBufferCount);
    for (auto& [handle, pool] : counter_pools) {
      for (auto& [index, query] : pool.queries) {
        if (std::ranges::count(buffers, query.commands) > 0) query.has_run = true;
      }
    }
  }
  return NEXT(QueueSubmit)(RealQueue(), count, batches, fence);
}

VkResult QueueSubmit2(VkQueue /*queue*/, uint32_t count, const VkSubmitInfo2* batches,
                      VkFence fence) {
  const std::lock_guard lock(mutex);
  return NEXT(QueueSubmit2)(RealQueue(), count, batches, fence);
}

VkResult QueueWaitIdle(VkQueue /*queue*/) {
  const std::lock_guard lock(mutex);
  return NEXT(QueueWaitIdle)(RealQueue());
}

VkResult DeviceWaitIdle(VkDevice /*device*/) { return QueueWaitIdle(nullptr); }

VkResult EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
    VkPhysicalDevice /*gpu*/, uint32_t /*family*/, uint32_t* count,
    VkPerformanceCounterKHR* counters, VkPerformanceCounterDescriptionKHR* descriptions) {
  *count = 0;
  const auto add = [&](const char* name, auto unit, auto storage,
                       VkPerformanceCounterScopeKHR scope =
                           VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR) {
    if (counters) counters[*count] = {counters[*count].sType, nullptr, unit, scope, storage};
    if (descriptions) std::strncpy(descriptions[*count].name, name, VK_MAX_DESCRIPTION_SIZE);
    ++*count;
  };
  add("GPU active cycles", VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR,
      VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR);
  add("VALU Busy", VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR,
      VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR);
  add("Instructions", VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR,
      VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR);
  // One pass: a formula over two would depend on how lavapipe's uneven times are classed.
  add("VRAM read size", VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR,
      VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR);
  add("VRAM write size", VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR,
      VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR);
  add("Waves", VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR, VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR);
  add("Only for whole buffers", VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR,
      VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR, VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR);
  return VK_SUCCESS;
}

VkPerformanceCounterResultKHR ValueOf(uint32_t counter, uint32_t workgroups) {
  const std::array<VkPerformanceCounterResultKHR, 6> values{{{.uint64 = 1000 * workgroups},
                                                             {.float32 = 87.5},
                                                             {.int64 = 300 * workgroups},
                                                             {.float64 = 64.0 * workgroups},
                                                             {.uint32 = 32 * workgroups},
                                                             {.uint64 = 2 * workgroups}}};
  return values.at(counter);
}

void GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(
    VkPhysicalDevice /*gpu*/, const VkQueryPoolPerformanceCreateInfoKHR* info, uint32_t* passes) {
  *passes = (info->counterIndexCount + 2) / 3;
}

VkResult AcquireProfilingLockKHR(VkDevice /*device*/,
                                 const VkAcquireProfilingLockInfoKHR* /*info*/) {
  return Lacks("lock") ? VK_TIMEOUT : VK_SUCCESS;
}

void ReleaseProfilingLockKHR(VkDevice /*device*/) {}

// A pool of timestamps that are never written gives the handle.
VkResult CreateQueryPool(VkDevice /*device*/, const VkQueryPoolCreateInfo* original,
                         Allocator allocator, VkQueryPool* pool) {
  const auto* chosen = FindInChain<VkQueryPoolPerformanceCreateInfoKHR>(
      original->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
  if (!chosen) return NEXT(CreateQueryPool)(device, original, allocator, pool);
  const VkQueryPoolCreateInfo info{original->sType, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 1};
  const VkResult result = NEXT(CreateQueryPool)(device, &info, allocator, pool);
  const std::lock_guard lock(mutex);
  counter_pools[*pool].counters.assign(chosen->pCounterIndices,
                                       chosen->pCounterIndices + chosen->counterIndexCount);
  return result;
}

void CmdBeginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                   VkQueryControlFlags flags) {
  const std::lock_guard lock(mutex);
  if (!counter_pools.contains(pool)) return NEXT(CmdBeginQuery)(commands, pool, query, flags);
  active_query = &(counter_pools[pool].queries[query] = {.commands = commands});
}

void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  const std::lock_guard lock(mutex);
  if (active_query) active_query->workgroups += x * y * z;
  NEXT(CmdDispatch)(commands, x, y, z);
}

void CmdEndQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query) {
  const std::lock_guard lock(mutex);
  if (!counter_pools.contains(pool)) return NEXT(CmdEndQuery)(commands, pool, query);
  active_query = nullptr;
}

void ResetQueryPoolEXT(VkDevice /*device*/, VkQueryPool pool, uint32_t first, uint32_t count) {
  const std::lock_guard lock(mutex);
  if (!counter_pools.contains(pool)) return NEXT(ResetQueryPoolEXT)(device, pool, first, count);
  counter_pools[pool].queries[first].has_run = false;
}

VkResult GetQueryPoolResults(VkDevice /*device*/, VkQueryPool pool, uint32_t first, uint32_t count,
                             size_t size, void* data, VkDeviceSize stride,
                             VkQueryResultFlags flags) {
  const std::lock_guard lock(mutex);
  if (!counter_pools.contains(pool)) {
    return NEXT(GetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
  }
  const CounterQuery& query = counter_pools[pool].queries[first];
  if (!query.has_run) return VK_NOT_READY;
  std::ranges::transform(counter_pools[pool].counters,
                         static_cast<VkPerformanceCounterResultKHR*>(data),
                         [&](uint32_t counter) { return ValueOf(counter, query.workgroups); });
  return VK_SUCCESS;
}

VkResult GetPipelineExecutablePropertiesKHR(VkDevice /*device*/, const VkPipelineInfoKHR* /*info*/,
                                            uint32_t* count,
                                            VkPipelineExecutablePropertiesKHR* out) {
  return Give<VkPipelineExecutablePropertiesKHR>({{}}, count, out);
}

VkResult GetPipelineExecutableStatisticsKHR(VkDevice /*device*/,
                                            const VkPipelineExecutableInfoKHR* /*info*/,
                                            uint32_t* count,
                                            VkPipelineExecutableStatisticKHR* out) {
  return Give<VkPipelineExecutableStatisticKHR>(
      {{.name = {"VGPRs"},
        .format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR,
        .value = {.u64 = 40}},
       {.name = {"Spilled VGPRs"},
        .format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR,
        .value = {.i64 = 3}},
       {.name = {"Local Memory Size"},
        .format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR,
        .value = {.u64 = (uint64_t{1} << 36) + 16}},
       {.name = {"Code size"},
        .format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR,
        .value = {.f64 = 1234}}},
      count, out);
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char* name);
PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char* name);

PFN_vkVoidFunction Own(std::string_view wanted) {
#define OWN(name) \
  if (wanted == "vk" #name) return reinterpret_cast<PFN_vkVoidFunction>(PFN_vk##name{name})
  OWN(GetInstanceProcAddr);
  OWN(GetDeviceProcAddr);
  OWN(CreateInstance);
  OWN(EnumerateDeviceExtensionProperties);
  OWN(GetPhysicalDeviceQueueFamilyProperties);
  OWN(GetPhysicalDeviceMemoryProperties);
  OWN(GetBufferMemoryRequirements);
  OWN(AllocateMemory);
  OWN(CreateDevice);
  OWN(CreateCommandPool);
  OWN(GetDeviceQueue);
  OWN(QueueSubmit);
  OWN(QueueSubmit2);
  OWN(QueueWaitIdle);
  OWN(DeviceWaitIdle);
  OWN(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
  OWN(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR);
  OWN(AcquireProfilingLockKHR);
  OWN(ReleaseProfilingLockKHR);
  OWN(CreateQueryPool);
  OWN(CmdBeginQuery);
  OWN(CmdDispatch);
  OWN(CmdEndQuery);
  OWN(ResetQueryPoolEXT);
  OWN(GetQueryPoolResults);
  OWN(GetPipelineExecutablePropertiesKHR);
  OWN(GetPipelineExecutableStatisticsKHR);
  return nullptr;
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char* name) {
  return Own(name) ? Own(name) : next.find(handle, name);
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char* name) {
  return Own(name) ? Own(name) : find_in_device(handle, name);
}

}  // namespace

[[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* interface) {
  interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
  return VK_SUCCESS;
}
