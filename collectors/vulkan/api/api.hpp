#pragma once

#include <cstdint>
#include <vector>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "base/error.hpp"

// The next layer's functions, or the driver's. One that it lacks is null.
namespace ridge::collector::vulkan {

// Later than the oldest headers that Ridge builds with.
using PFN_vkCmdBindShadersEXT = void(VKAPI_PTR*)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits*, const void*);

#define RIDGE_INSTANCE_FUNCTIONS(X)                                \
  X(DestroyInstance)                                               \
  X(EnumerateDeviceExtensionProperties)                            \
  X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR) \
  X(EnumeratePhysicalDevices)                                      \
  X(GetPhysicalDeviceCalibrateableTimeDomainsEXT)                  \
  X(GetPhysicalDeviceFeatures)                                     \
  X(GetPhysicalDeviceMemoryProperties)                             \
  X(GetPhysicalDeviceProperties)                                   \
  X(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)         \
  X(GetPhysicalDeviceQueueFamilyProperties)

// A program's call goes on under the name that it used, as the other may not be enabled.
#define RIDGE_WITH_ALIAS(X, name) X(name) X(name##KHR)

#define RIDGE_DEVICE_FUNCTIONS(X)            \
  X(AcquireNextImageKHR)                     \
  X(AcquireProfilingLockKHR)                 \
  X(AllocateCommandBuffers)                  \
  X(AllocateMemory)                          \
  X(BeginCommandBuffer)                      \
  X(BindBufferMemory)                        \
  RIDGE_WITH_ALIAS(X, BindBufferMemory2)     \
  X(CmdBeginDebugUtilsLabelEXT)              \
  X(CmdBeginQuery)                           \
  X(CmdBeginQueryIndexedEXT)                 \
  X(CmdBindPipeline)                         \
  X(CmdBindShadersEXT)                       \
  X(CmdCopyBuffer)                           \
  RIDGE_WITH_ALIAS(X, CmdCopyBuffer2)        \
  X(CmdCopyBufferToImage)                    \
  RIDGE_WITH_ALIAS(X, CmdCopyBufferToImage2) \
  X(CmdCopyImage)                            \
  RIDGE_WITH_ALIAS(X, CmdCopyImage2)         \
  X(CmdCopyImageToBuffer)                    \
  RIDGE_WITH_ALIAS(X, CmdCopyImageToBuffer2) \
  X(CmdCopyQueryPoolResults)                 \
  X(CmdDispatch)                             \
  RIDGE_WITH_ALIAS(X, CmdDispatchBase)       \
  X(CmdDispatchIndirect)                     \
  X(CmdEndDebugUtilsLabelEXT)                \
  X(CmdEndQuery)                             \
  X(CmdEndQueryIndexedEXT)                   \
  X(CmdExecuteCommands)                      \
  X(CmdFillBuffer)                           \
  X(CmdPipelineBarrier)                      \
  X(CmdResetQueryPool)                       \
  X(CmdUpdateBuffer)                         \
  X(CmdWriteTimestamp)                       \
  X(CreateBuffer)                            \
  X(CreateCommandPool)                       \
  X(CreateComputePipelines)                  \
  X(CreateFence)                             \
  X(CreateImage)                             \
  X(CreateQueryPool)                         \
  X(CreateShaderModule)                      \
  X(DestroyBuffer)                           \
  X(DestroyCommandPool)                      \
  X(DestroyDevice)                           \
  X(DestroyFence)                            \
  X(DestroyImage)                            \
  X(DestroyPipeline)                         \
  X(DestroyQueryPool)                        \
  X(DestroyShaderModule)                     \
  X(DeviceWaitIdle)                          \
  X(EndCommandBuffer)                        \
  X(FreeCommandBuffers)                      \
  X(FreeMemory)                              \
  X(GetBufferMemoryRequirements)             \
  X(GetCalibratedTimestampsEXT)              \
  X(GetFenceStatus)                          \
  X(GetPipelineExecutablePropertiesKHR)      \
  X(GetPipelineExecutableStatisticsKHR)      \
  X(GetQueryPoolResults)                     \
  X(MapMemory)                               \
  X(QueueBeginDebugUtilsLabelEXT)            \
  X(QueueEndDebugUtilsLabelEXT)              \
  X(QueuePresentKHR)                         \
  X(QueueSubmit)                             \
  RIDGE_WITH_ALIAS(X, QueueSubmit2)          \
  X(QueueWaitIdle)                           \
  X(ReleaseProfilingLockKHR)                 \
  X(ResetCommandBuffer)                      \
  X(ResetCommandPool)                        \
  X(ResetFences)                             \
  X(ResetQueryPoolEXT)                       \
  X(SetDebugUtilsObjectNameEXT)              \
  X(WaitForFences)                           \
  RIDGE_WITH_ALIAS(X, WaitSemaphores)

#define RIDGE_BIND_FUNCTION(name) \
  PFN_vk##name name = reinterpret_cast<PFN_vk##name>(find(handle, "vk" #name));

struct InstanceApi {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr find;
  RIDGE_INSTANCE_FUNCTIONS(RIDGE_BIND_FUNCTION)
};

struct DeviceApi {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr find;
  RIDGE_DEVICE_FUNCTIONS(RIDGE_BIND_FUNCTION)
};

// `what` completes "cannot ...".
inline void Check(VkResult result, const char* what) {
  if (result < 0) throw Error("cannot {} (VkResult {})", what, static_cast<int>(result));
}

// The list that `fill(&count, items)` gives when it is called twice. Items start as `blank`.
template <typename Item>
std::vector<Item> Enumerate(auto fill, const Item& blank = {}) {
  uint32_t count = 0;
  fill(&count, static_cast<Item*>(nullptr));
  std::vector<Item> items(count, blank);
  if (count > 0) fill(&count, items.data());
  items.resize(count);
  return items;
}

// The first structure of that type in a pNext chain, or null.
template <typename Structure = VkBaseInStructure>
const Structure* FindInChain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

}  // namespace ridge::collector::vulkan
