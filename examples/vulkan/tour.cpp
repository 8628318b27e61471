// A headless Vulkan program: no window, no frames, and one command buffer that it submits for each
// step. It times its two shaders itself, and prints their medians for comparison with Ridge's.
// Usage: vulkan_tour [STEPS [WORKGROUPS]]

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "compute.hpp"
#include "fma_loop.inc"
#include "triad.inc"

namespace {

using sample::Check;
using sample::Compute;

struct Shader {
  const char* name;
  std::span<const uint32_t> code;
  std::vector<double> times_ns;
};

VkCommandBuffer RecordStep(Compute& compute, std::span<const Shader> shaders, uint32_t workgroups,
                           VkQueryPool timestamps) {
  VkCommandBuffer commands = compute.Begin(compute.pool);
  vkCmdResetQueryPool(commands, timestamps, 0, 2 * shaders.size());
  compute.BeginLabel(commands, "step");
  uint32_t query = 0;
  for (const Shader& shader : shaders) {
    VkPipeline pipeline = compute.MakePipeline(compute.MakeModule(shader.code));
    compute.SetName(VK_OBJECT_TYPE_PIPELINE, pipeline, shader.name);
    compute.Bind(commands, pipeline);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, query++);
    vkCmdDispatch(commands, workgroups, 1, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, query++);
    Compute::Barrier(commands);
  }
  compute.EndLabel(commands);
  Check(vkEndCommandBuffer(commands));
  return commands;
}

void FillWithOnes(const Compute& compute, const sample::Buffer& buffer) {
  VkCommandBuffer commands = compute.Begin(compute.pool);
  vkCmdFillBuffer(commands, buffer.handle, 0, VK_WHOLE_SIZE, std::bit_cast<uint32_t>(1.0F));
  Compute::Barrier(commands);
  Check(vkEndCommandBuffer(commands));
  Compute::Run(compute.queues[0].handle, commands);
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

int main(int count, char** arguments) {
  Compute compute;
  const bool is_cpu = compute.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  const int steps = std::max(count > 1 ? std::stoi(arguments[1]) : 20, 1);
  const uint32_t workgroups = count > 2 ? std::stoi(arguments[2]) : is_cpu ? 256 : 32768;

  const sample::Buffer arrays =
      compute.MakeBuffer(sizeof(float) * 3 * 256 * workgroups, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  compute.SetStorage(arrays);
  FillWithOnes(compute, arrays);
  std::array shaders{Shader{"triad", triad_code}, Shader{"fma_loop", fma_loop_code}};
  std::array<uint64_t, 2 * shaders.size()> ticks{};
  VkQueryPool timestamps = compute.MakeQueries(VK_QUERY_TYPE_TIMESTAMP, ticks.size());
  VkCommandBuffer commands = RecordStep(compute, shaders, workgroups, timestamps);

  std::vector<double> steps_ns;
  for (int step = 0; step < steps; ++step) {
    const auto start = std::chrono::steady_clock::now();
    Compute::Run(compute.queues[0].handle, commands);
    Check(vkGetQueryPoolResults(compute.device, timestamps, 0, ticks.size(), sizeof ticks,
                                ticks.data(), sizeof ticks[0], VK_QUERY_RESULT_64_BIT));
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    steps_ns.push_back(time.count());
    for (size_t i = 0; i < shaders.size(); ++i) {
      shaders[i].times_ns.push_back(static_cast<double>(ticks[2 * i + 1] - ticks[2 * i]) *
                                    compute.properties.limits.timestampPeriod);
    }
  }
  for (const Shader& shader : shaders) {
    std::printf("%s %.1f us\n", shader.name, Median(shader.times_ns) / 1000);
  }
  std::printf("step %.1f us\n", Median(steps_ns) / 1000);
}
