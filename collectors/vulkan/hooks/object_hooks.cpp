#include <array>
#include <vector>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

using Api = DeviceApi;
using Allocator = const VkAllocationCallbacks*;

VKAPI_ATTR VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                       Allocator allocator, VkShaderModule* module) {
  return After<&Api::CreateShaderModule>(
      [&](Device& device) { device.pipelines.AddModule(*module, *info); }, handle, info, allocator,
      module);
}

VKAPI_ATTR void DestroyShaderModule(VkDevice handle, VkShaderModule module, Allocator allocator) {
  Before<&Api::DestroyShaderModule>([&](Device& device) { device.pipelines.RemoveModule(module); },
                                    handle, module, allocator);
}

// A call that fails may still have made some of the pipelines.
VKAPI_ATTR VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                           const VkComputePipelineCreateInfo* infos,
                                           Allocator allocator, VkPipeline* pipelines) {
  Device& device = DeviceOf(handle);
  const TimedCall timed(device.sink, "vkCreateComputePipelines");
  std::vector<VkComputePipelineCreateInfo> changed;
  device.sink.Guard([&] {
    changed.assign(infos, infos + count);
    for (VkComputePipelineCreateInfo& info : changed) device.pipelines.AskForStatistics(info);
    infos = changed.data();
  });
  const VkResult result =
      device.api.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
  for (uint32_t i = 0; i < count && result != VK_ERROR_VALIDATION_FAILED_EXT; ++i) {
    if (pipelines[i]) device.sink.Guard([&] { device.pipelines.Add(pipelines[i], infos[i]); });
  }
  return result;
}

VKAPI_ATTR void DestroyPipeline(VkDevice handle, VkPipeline pipeline, Allocator allocator) {
  Before<&Api::DestroyPipeline>([&](Device& device) { device.pipelines.Remove(pipeline); }, handle,
                                pipeline, allocator);
}

VKAPI_ATTR VkResult SetDebugUtilsObjectNameEXT(VkDevice handle,
                                               const VkDebugUtilsObjectNameInfoEXT* info) {
  return Before<&Api::SetDebugUtilsObjectNameEXT>(
      [&](Device& device) { device.pipelines.SetName(*info); }, handle, info);
}

VKAPI_ATTR VkResult CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo* info,
                                    Allocator allocator, VkQueryPool* pool) {
  return After<&Api::CreateQueryPool>(
      [&](Device& device) {
        device.statistics_pools.Set(*pool, info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS);
      },
      handle, info, allocator, pool);
}

VKAPI_ATTR void DestroyQueryPool(VkDevice handle, VkQueryPool pool, Allocator allocator) {
  Before<&Api::DestroyQueryPool>([&](Device& device) { device.statistics_pools.Remove(pool); },
                                 handle, pool, allocator);
}

VKAPI_ATTR VkResult CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                                      Allocator allocator, VkCommandPool* pool) {
  return After<&Api::CreateCommandPool>(
      [&](Device& device) { device.command_pools.AddPool(*pool, *info); }, handle, info, allocator,
      pool);
}

VKAPI_ATTR VkResult ResetCommandPool(VkDevice handle, VkCommandPool pool,
                                     VkCommandPoolResetFlags flags) {
  return After<&Api::ResetCommandPool>(
      [&](Device& device) { device.command_pools.ResetPool(pool); }, handle, pool, flags);
}

VKAPI_ATTR void DestroyCommandPool(VkDevice handle, VkCommandPool pool, Allocator allocator) {
  Before<&Api::DestroyCommandPool>([&](Device& device) { device.command_pools.RemovePool(pool); },
                                   handle, pool, allocator);
}

VKAPI_ATTR VkResult AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                           VkCommandBuffer* buffers) {
  return After<&Api::AllocateCommandBuffers>(
      [&](Device& device) { device.command_pools.Add(*info, buffers); }, handle, info, buffers);
}

VKAPI_ATTR void FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                   const VkCommandBuffer* buffers) {
  Before<&Api::FreeCommandBuffers>(
      [&](Device& device) { device.command_pools.Remove(pool, std::span(buffers, count)); }, handle,
      pool, count, buffers);
}

}  // namespace

std::span<const Hook> ObjectHooks() {
  static const std::array hooks{
      RIDGE_HOOK(CreateShaderModule),         RIDGE_HOOK(DestroyShaderModule),
      RIDGE_HOOK(CreateComputePipelines),     RIDGE_HOOK(DestroyPipeline),
      RIDGE_HOOK(SetDebugUtilsObjectNameEXT), RIDGE_HOOK(CreateQueryPool),
      RIDGE_HOOK(DestroyQueryPool),           RIDGE_HOOK(CreateCommandPool),
      RIDGE_HOOK(ResetCommandPool),           RIDGE_HOOK(DestroyCommandPool),
      RIDGE_HOOK(AllocateCommandBuffers),     RIDGE_HOOK(FreeCommandBuffers)};
  return hooks;
}

}  // namespace ridge::collector::vulkan
