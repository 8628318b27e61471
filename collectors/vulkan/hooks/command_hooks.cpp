#include <algorithm>
#include <array>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

constexpr auto kBindPipeline = [](Device& device, CommandBuffer& buffer, VkPipelineBindPoint point,
                                  VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) buffer.Bind(device.pipelines.Find(pipeline));
};

constexpr auto kBindShaders = [](Device&, CommandBuffer& buffer, uint32_t count,
                                 const VkShaderStageFlagBits* stages, const void* /*shaders*/) {
  if (std::count(stages, stages + count, VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  buffer.Bind(std::make_shared<const Shader>(Shader{.name = "shader object"}));
};

// With or without a base, the arguments end in the numbers of workgroups.
constexpr auto kDispatch = [](Device&, CommandBuffer& buffer, auto... arguments) {
  const std::array numbers{arguments...};
  return buffer.BeginDispatch(Dimensions{numbers.end()[-3], numbers.end()[-2], numbers.back()});
};

constexpr auto kBeginQuery = [](Device& device, CommandBuffer& buffer, VkQueryPool pool, auto...) {
  if (device.statistics_pools.Get(pool)) buffer.SetProgramCounts(true);
};

constexpr auto kEndQuery = [](Device& device, CommandBuffer& buffer, VkQueryPool pool, auto...) {
  if (device.statistics_pools.Get(pool)) buffer.SetProgramCounts(false);
};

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
      RIDGE_ON(BeginCommandBuffer, Follow,
               [](Device&, CommandBuffer& buffer, auto* info) { buffer.Begin(*info); }),
      RIDGE_ON(ResetCommandBuffer, Follow,
               [](Device&, CommandBuffer& buffer, VkFlags) { buffer.Reset(); }),
      RIDGE_ON(CmdBindPipeline, Follow, kBindPipeline),
      RIDGE_ON(CmdBindShadersEXT, Follow, kBindShaders),
      RIDGE_ON(CmdDispatch, Measure, kDispatch),
      RIDGE_ON_BOTH(CmdDispatchBase, Measure, kDispatch),
      RIDGE_ON(CmdDispatchIndirect, Measure,
               [](Device&, CommandBuffer& buffer, auto...) {
                 return buffer.BeginDispatch(std::nullopt);
               }),
      RIDGE_ON(CmdBeginQuery, Follow, kBeginQuery),
      RIDGE_ON(CmdBeginQueryIndexedEXT, Follow, kBeginQuery),
      RIDGE_ON(CmdEndQuery, Follow, kEndQuery),
      RIDGE_ON(CmdEndQueryIndexedEXT, Follow, kEndQuery),
      RIDGE_ON(CmdBeginDebugUtilsLabelEXT, Follow,
               [](Device&, CommandBuffer& buffer, auto* label) {
                 buffer.AddLabel({.kind = Command::Kind::kBeginLabel, .name = label->pLabelName});
               }),
      RIDGE_ON(CmdEndDebugUtilsLabelEXT, Follow,
               [](Device&, CommandBuffer& buffer) {
                 buffer.AddLabel({.kind = Command::Kind::kEndLabel});
               }),
      RIDGE_HOOK(CmdExecuteCommands),
  };
  return hooks;
}

}  // namespace ridge::collector::vulkan
