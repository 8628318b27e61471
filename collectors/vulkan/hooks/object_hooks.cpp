#include <array>
#include <vector>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

using Allocator = const VkAllocationCallbacks*;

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

}  // namespace

std::span<const Hook> ObjectHooks() {
  static const std::array hooks{
      RIDGE_ON(CreateShaderModule, After,
               [](Device& device, auto* info, Allocator, auto* module) {
                 device.pipelines.AddModule(*module, *info);
               }),
      RIDGE_ON(
          DestroyShaderModule, Before,
          [](Device& device, auto module, Allocator) { device.pipelines.RemoveModule(module); }),
      RIDGE_HOOK(CreateComputePipelines),
      RIDGE_ON(DestroyPipeline, Before,
               [](Device& device, auto pipeline, Allocator) { device.pipelines.Remove(pipeline); }),
      RIDGE_ON(SetDebugUtilsObjectNameEXT, Before,
               [](Device& device, auto* info) { device.pipelines.SetName(*info); }),
      RIDGE_ON(CreateQueryPool, After,
               [](Device& device, auto* info, Allocator, auto* pool) {
                 device.statistics_pools.Set(*pool,
                                             info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS);
               }),
      RIDGE_ON(DestroyQueryPool, Before,
               [](Device& device, auto pool, Allocator) { device.statistics_pools.Remove(pool); }),
      RIDGE_ON(CreateCommandPool, After,
               [](Device& device, auto* info, Allocator, auto* pool) {
                 device.command_pools.AddPool(*pool, *info);
               }),
      RIDGE_ON(ResetCommandPool, After,
               [](Device& device, auto pool, VkFlags) { device.command_pools.ResetPool(pool); }),
      RIDGE_ON(DestroyCommandPool, Before,
               [](Device& device, auto pool, Allocator) { device.command_pools.RemovePool(pool); }),
      RIDGE_ON(AllocateCommandBuffers, After,
               [](Device& device, auto* info, auto* buffers) {
                 device.command_pools.Add(*info, buffers);
               }),
      RIDGE_ON(FreeCommandBuffers, Before,
               [](Device& device, auto pool, uint32_t count, auto* buffers) {
                 device.command_pools.Remove(pool, std::span(buffers, count));
               }),
  };
  return hooks;
}

}  // namespace ridge::collector::vulkan
