#include <algorithm>
#include <array>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

using Api = DeviceApi;

// Calls `first(device, buffer)` and passes the command on.
template <auto kNext, typename... Arguments>
auto Follow(auto first, VkCommandBuffer commands, Arguments... arguments) {
  return Before<kNext>([&](Device& device) { first(device, device.command_pools.At(commands)); },
                       commands, arguments...);
}

VKAPI_ATTR VkResult BeginCommandBuffer(VkCommandBuffer commands,
                                       const VkCommandBufferBeginInfo* info) {
  return Follow<&Api::BeginCommandBuffer>(
      [&](Device&, CommandBuffer& buffer) { buffer.Begin(*info); }, commands, info);
}

VKAPI_ATTR VkResult ResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags flags) {
  return Follow<&Api::ResetCommandBuffer>([](Device&, CommandBuffer& buffer) { buffer.Reset(); },
                                          commands, flags);
}

VKAPI_ATTR void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                                VkPipeline pipeline) {
  Follow<&Api::CmdBindPipeline>(
      [&](Device& device, CommandBuffer& buffer) {
        if (point == VK_PIPELINE_BIND_POINT_COMPUTE) buffer.Bind(device.pipelines.Find(pipeline));
      },
      commands, point, pipeline);
}

VKAPI_ATTR void CmdBindShadersEXT(VkCommandBuffer commands, uint32_t count,
                                  const VkShaderStageFlagBits* stages, const void* shaders) {
  Follow<&Api::CmdBindShadersEXT>(
      [&](Device&, CommandBuffer& buffer) {
        if (std::count(stages, stages + count, VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
        buffer.Bind(std::make_shared<const Shader>(Shader{.name = "shader object"}));
      },
      commands, count, stages, shaders);
}

auto Dispatching(std::optional<Dimensions> groups) {
  return [groups](Device&, CommandBuffer& buffer) { return buffer.BeginDispatch(groups); };
}

VKAPI_ATTR void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  Measure<&Api::CmdDispatch>(Dispatching(Dimensions{x, y, z}), commands, x, y, z);
}

template <auto kNext>
VKAPI_ATTR void CmdDispatchBase(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y,
                                uint32_t base_z, uint32_t x, uint32_t y, uint32_t z) {
  Measure<kNext>(Dispatching(Dimensions{x, y, z}), commands, base_x, base_y, base_z, x, y, z);
}

VKAPI_ATTR void CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer sizes, VkDeviceSize offset) {
  Measure<&Api::CmdDispatchIndirect>(Dispatching(std::nullopt), commands, sizes, offset);
}

template <auto kNext, bool kBegins, typename... Arguments>
VKAPI_ATTR void BeginOrEndQuery(VkCommandBuffer commands, VkQueryPool pool, Arguments... rest) {
  Follow<kNext>(
      [&](Device& device, CommandBuffer& buffer) {
        if (device.statistics_pools.Get(pool)) buffer.SetProgramCounts(kBegins);
      },
      commands, pool, rest...);
}

VKAPI_ATTR void CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands,
                                           const VkDebugUtilsLabelEXT* label) {
  Follow<&Api::CmdBeginDebugUtilsLabelEXT>(
      [&](Device&, CommandBuffer& buffer) {
        buffer.AddLabel({.kind = Command::Kind::kBeginLabel, .name = label->pLabelName});
      },
      commands, label);
}

VKAPI_ATTR void CmdEndDebugUtilsLabelEXT(VkCommandBuffer commands) {
  Follow<&Api::CmdEndDebugUtilsLabelEXT>(
      [](Device&, CommandBuffer& buffer) { buffer.AddLabel({.kind = Command::Kind::kEndLabel}); },
      commands);
}

// The call is split before a buffer that runs a second time, to save the results of the first.
VKAPI_ATTR void CmdExecuteCommands(VkCommandBuffer commands, uint32_t count,
                                   const VkCommandBuffer* secondaries) {
  Device& device = DeviceOf(commands);
  uint32_t passed_on = 0;
  const auto pass_on_before = [&](uint32_t end) {
    if (end == passed_on) return;
    device.api.CmdExecuteCommands(commands, end - passed_on, secondaries + passed_on);
    passed_on = end;
  };
  device.sink.Guard([&] {
    CommandBuffer& primary = device.command_pools.At(commands);
    for (uint32_t i = 0; i < count; ++i) {
      const auto recording = device.command_pools.At(secondaries[i]).Recorded();
      if (!recording) continue;
      if (primary.Repeats(*recording)) pass_on_before(i);
      primary.Include(*recording);
    }
  });
  pass_on_before(count);
}

}  // namespace

std::span<const Hook> CommandHooks() {
  static const std::array hooks{
      RIDGE_HOOK(BeginCommandBuffer),
      RIDGE_HOOK(ResetCommandBuffer),
      RIDGE_HOOK(CmdBindPipeline),
      RIDGE_HOOK(CmdBindShadersEXT),
      RIDGE_HOOK(CmdDispatch),
      RIDGE_HOOK_WITH_ALIAS(CmdDispatchBase),
      RIDGE_HOOK(CmdDispatchIndirect),
      RIDGE_HOOK_AS(CmdBeginQuery, BeginOrEndQuery<&Api::CmdBeginQuery, true>),
      RIDGE_HOOK_AS(CmdBeginQueryIndexedEXT, BeginOrEndQuery<&Api::CmdBeginQueryIndexedEXT, true>),
      RIDGE_HOOK_AS(CmdEndQuery, BeginOrEndQuery<&Api::CmdEndQuery, false>),
      RIDGE_HOOK_AS(CmdEndQueryIndexedEXT, BeginOrEndQuery<&Api::CmdEndQueryIndexedEXT, false>),
      RIDGE_HOOK(CmdBeginDebugUtilsLabelEXT),
      RIDGE_HOOK(CmdEndDebugUtilsLabelEXT),
      RIDGE_HOOK(CmdExecuteCommands)};
  return hooks;
}

}  // namespace ridge::collector::vulkan
