// Usage: vulkan_program SCENARIO [LAYER...]
//
// Most scenarios run "rounds". A round makes an indirect dispatch one workgroup larger, with the
// pipeline "grow", and then runs it, with "work". So the n-th execution of "work" has 64 n
// invocations, and one that is given another's results shows. The program prints a checksum.

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include "compute.hpp"
#include "work.inc"

namespace {

using sample::Check;
using sample::Compute;

constexpr uint32_t kWords = 4 + 4096;
constexpr VkFlags kSimultaneous = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
constexpr VkFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

// In read-only memory, where a layer that changed them would crash.
constexpr VkPhysicalDeviceVulkan13Features kFeatures13{
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = VK_TRUE};
constexpr VkPhysicalDeviceVulkan12Features kFeatures12{
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    .pNext = const_cast<VkPhysicalDeviceVulkan13Features*>(&kFeatures13),
    .timelineSemaphore = VK_TRUE};
constexpr VkPhysicalDeviceFeatures2 kFeatures{
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .pNext = const_cast<VkPhysicalDeviceVulkan12Features*>(&kFeatures12)};
constexpr VkPhysicalDeviceFeatures2 kStatisticsFeature{
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .features = {.pipelineStatisticsQuery = VK_TRUE}};
constexpr VkPhysicalDeviceMultiviewFeatures kFeaturesBehindAnother{
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES,
    .pNext = const_cast<VkPhysicalDeviceFeatures2*>(&kFeatures)};

std::vector<const char*> layers;

VkSubmitInfo Batch(std::span<const VkCommandBuffer> buffers) {
  return {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
          .commandBufferCount = static_cast<uint32_t>(buffers.size()),
          .pCommandBuffers = buffers.data()};
}

void Submit(VkQueue queue, const std::vector<VkCommandBuffer>& buffers) {
  const VkSubmitInfo batch = Batch(buffers);
  Check(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

VkCommandBuffer End(VkCommandBuffer commands) {
  Check(vkEndCommandBuffer(commands));
  return commands;
}

struct Program : Compute {
  explicit Program(const void* features = &kFeatures, uint32_t version = VK_API_VERSION_1_3)
      : Compute({version, layers, features}) {
    std::fill_n(data.words, kWords, 1);
    data.words[0] = 0;
    SetStorage(data);
    SetName(VK_OBJECT_TYPE_PIPELINE, grow, "grow");
    SetName(VK_OBJECT_TYPE_PIPELINE, work, "work");
  }
  ~Program() { PrintChecksum(); }

  void PrintChecksum() const {
    Check(vkDeviceWaitIdle(device));
    uint32_t sum = 0;
    for (uint32_t i = 0; i < kWords; ++i) sum = 31 * sum + data.words[i];
    std::printf("checksum %u\n", sum);
    std::fflush(stdout);
  }

  void Dispatch(VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups) const {
    Bind(commands, pipeline);
    vkCmdDispatch(commands, groups, 1, 1);
    Barrier(commands);
  }

  VkCommandBuffer AddRound(VkCommandBuffer commands) const {
    Dispatch(commands, grow, 1);
    Bind(commands, work);
    vkCmdDispatchIndirect(commands, data.handle, 0);
    Barrier(commands);
    return commands;
  }

  [[nodiscard]] VkCommandBuffer Round(VkFlags usage = 0) const {
    return End(AddRound(Begin(pool, usage)));
  }

  [[nodiscard]] VkCommandBuffer SecondaryRound() const {
    const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                                 1};
    VkCommandBuffer commands = nullptr;
    Check(vkAllocateCommandBuffers(device, &allocation, &commands));
    const VkCommandBufferInheritanceInfo inherited{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        kSimultaneous, &inherited};
    Check(vkBeginCommandBuffer(commands, &info));
    return End(AddRound(commands));
  }

  VkSemaphore MakeTimeline() {
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    Check(vkCreateSemaphore(device, &info, nullptr, &semaphore));
    AtEnd([=, this] { vkDestroySemaphore(device, semaphore, nullptr); });
    return semaphore;
  }

  void Signal(VkSemaphore timeline, uint64_t value) const {
    const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline,
                                     value};
    Check(vkSignalSemaphore(device, &info));
  }

  VkQueue queue = queues[0].handle;
  sample::Buffer data = MakeBuffer(sizeof(uint32_t) * kWords, kMappable);
  VkShaderModule module = MakeModule(work_code);
  VkPipeline grow = MakePipeline(module, {1, VK_TRUE});
  VkPipeline work = MakePipeline(module, {32, VK_FALSE});
};

// Runs once `timeline` has reached `value`, and moves it on by one.
void SubmitAt(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline, uint64_t value) {
  const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline,
                                   value, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  VkSemaphoreSubmitInfo signal = wait;
  ++signal.value;
  const VkCommandBufferSubmitInfo entry{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                        commands};
  const VkSubmitInfo2 batch{
      VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &entry, 1, &signal};
  Check(vkQueueSubmit2(queue, 1, &batch, VK_NULL_HANDLE));
}

void RunSixTimes(const Program& program) {
  VkCommandBuffer commands = program.Round();
  for (int i = 0; i < 6; ++i) Compute::Run(program.queue, commands);
}

void Simultaneous() {
  const Program program;
  VkCommandBuffer commands = program.Round(kSimultaneous);
  const std::array twice{commands, commands};
  const std::array batches{Batch(twice), Batch(twice)};
  Check(vkQueueSubmit(program.queue, 2, batches.data(), VK_NULL_HANDLE));
  Submit(program.queue, {commands});
  Submit(program.queue, {commands});
}

void Submit2() {
  const Program program;
  std::array<VkCommandBufferSubmitInfo, 6> entries;
  entries.fill(
      {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, program.Round(kSimultaneous)});
  const VkSubmitInfo2 batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                            .commandBufferInfoCount = entries.size(),
                            .pCommandBufferInfos = entries.data()};
  Check(vkQueueSubmit2(program.queue, 1, &batch, VK_NULL_HANDLE));
}

void DeviceMasks() {
  const Program program;
  VkCommandBuffer commands = program.Round(kSimultaneous);
  const std::array twice{commands, commands};
  const std::array masks{1U, 1U};
  const VkDeviceGroupSubmitInfo group{.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                      .commandBufferCount = 2,
                                      .pCommandBufferDeviceMasks = masks.data()};
  VkSubmitInfo batch = Batch(twice);
  batch.pNext = &group;
  Check(vkQueueSubmit(program.queue, 1, &batch, VK_NULL_HANDLE));
}

void Secondary() {
  const Program program;
  VkCommandBuffer secondary = program.SecondaryRound();
  const std::array twice{secondary, secondary};
  VkCommandBuffer primary = program.Begin(program.pool, kSimultaneous);
  vkCmdExecuteCommands(primary, 2, twice.data());
  Submit(program.queue, {End(primary), primary});
  VkCommandBuffer mixed = program.AddRound(program.Begin(program.pool));
  vkCmdExecuteCommands(mixed, 1, &secondary);
  Submit(program.queue, {End(mixed)});
}

// Each way to be rid of a recording, also of one that never ran.
void Resets() {
  const Program program;
  VkCommandBuffer commands = program.Round();
  const auto record_and_run = [&] {
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    Check(vkBeginCommandBuffer(commands, &info));
    Compute::Run(program.queue, End(program.AddRound(commands)));
  };
  record_and_run();
  record_and_run();
  Check(vkResetCommandBuffer(commands, 0));
  record_and_run();
  Check(vkResetCommandPool(program.device, program.pool, 0));
  record_and_run();
  for (int i = 0; i < 2; ++i) {
    vkFreeCommandBuffers(program.device, program.pool, 1, &commands);
    commands = program.Round();
    Compute::Run(program.queue, commands);
  }
}

void WaitBeforeSignal() {
  Program program;
  VkSemaphore timeline = program.MakeTimeline();
  VkCommandBuffer commands = program.Round(kSimultaneous);
  for (uint64_t value = 1; value <= 6; ++value) SubmitAt(program.queue, commands, timeline, value);
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  program.Signal(timeline, 1);
  const uint64_t last = 7;
  const VkSemaphoreWaitInfo wait{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &last};
  Check(vkWaitSemaphores(program.device, &wait, UINT64_MAX));
}

// One command buffer on two queues by turns. If they are held, all of that is pending at once.
void TwoQueues(bool are_held) {
  Program program;
  VkSemaphore timeline = program.MakeTimeline();
  VkCommandBuffer commands = program.Round(kSimultaneous);
  if (!are_held) program.Signal(timeline, 1);
  for (uint64_t value = 1; value <= 6; ++value) {
    SubmitAt(program.queues.at(value % 2).handle, commands, timeline, value);
  }
  if (are_held) program.Signal(timeline, 1);
}

void TwoDevices() {
  const Program first;
  const Program second;
  std::thread other([&] { RunSixTimes(second); });
  RunSixTimes(first);
  other.join();
}

// More than one pool of the layer's queries holds.
void Long() {
  const Program program;
  VkCommandBuffer commands = program.Begin(program.pool);
  for (uint32_t i = 0; i < 2100; ++i) program.Dispatch(commands, program.work, 1 + i % 7);
  Compute::Run(program.queue, End(commands));
}

void OwnQueries() {
  Program program(&kStatisticsFeature);
  VkQueryPool queries = program.MakeQueries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
  VkCommandBuffer commands = program.Begin(program.pool);
  vkCmdResetQueryPool(commands, queries, 0, 1);
  vkCmdBeginQuery(commands, queries, 0, 0);
  program.Dispatch(commands, program.work, 3);
  vkCmdEndQuery(commands, queries, 0);
  program.Dispatch(commands, program.work, 5);
  Compute::Run(program.queue, End(commands));
  uint32_t invocations = 0;
  Check(vkGetQueryPoolResults(program.device, queries, 0, 1, 4, &invocations, 4, 0));
  std::printf("counted %u\n", invocations);
}

void Names() {
  Program program;
  VkCommandBuffer commands = program.Begin(program.pool);
  program.Dispatch(commands, program.MakePipeline(program.module, {8}), 1);
  program.Dispatch(commands, program.MakePipeline(program.module, {16}), 1);
  program.SetName(VK_OBJECT_TYPE_SHADER_MODULE, program.module, "blur");
  program.Dispatch(commands, program.MakePipeline(program.module, {4}), 1);
  program.Bind(commands, program.work);
  vkCmdDispatchBase(commands, 10, 0, 0, 3, 1, 1);
  Compute::Barrier(commands);
  Compute::Run(program.queue, End(commands));
}

// "inner" begins in one command buffer and ends in the next.
void EndlessLabel() {
  const Program program;
  VkCommandBuffer commands = program.Begin(program.pool);
  program.BeginLabel(commands, "endless");
  program.BeginLabel(commands, "ended");
  program.Dispatch(commands, program.work, 1);
  program.EndLabel(commands);
  Compute::Run(program.queue, End(commands));
}

void Labels() {
  const Program program;
  VkCommandBuffer first = program.Begin(program.pool);
  program.Dispatch(first, program.work, 1);
  program.BeginLabel(first, "inner");
  program.Dispatch(first, program.work, 2);
  VkCommandBuffer second = program.Begin(program.pool);
  program.Dispatch(second, program.work, 3);
  program.EndLabel(second);
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "outer"};
  program.Find<PFN_vkQueueBeginDebugUtilsLabelEXT>("vkQueueBeginDebugUtilsLabelEXT")(program.queue,
                                                                                     &label);
  Compute::Run(program.queue, End(first));
  Compute::Run(program.queue, End(second));
  program.Find<PFN_vkQueueEndDebugUtilsLabelEXT>("vkQueueEndDebugUtilsLabelEXT")(program.queue);
  VkCommandBuffer last = program.Begin(program.pool);
  program.Dispatch(last, program.work, 4);
  Compute::Run(program.queue, End(last));
}

// 12 command buffers with the same two dispatches, or one that runs 12 times.
void Counted(bool is_reused) {
  const Program program;
  VkCommandBuffer commands = nullptr;
  for (int i = 0; i < 12; ++i) {
    if (!commands || !is_reused) {
      commands = program.Begin(program.pool);
      program.Dispatch(commands, program.work, 5);
      program.Dispatch(commands, program.work, 5);
      End(commands);
    }
    Compute::Run(program.queue, commands);
  }
}

// 8 by 4 texels of 8 bytes each.
VkImage MakeImage(Program& program, VkCommandBuffer commands) {
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = VK_FORMAT_R32G32_UINT,
                               .extent = {8, 4, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImage image = VK_NULL_HANDLE;
  Check(vkCreateImage(program.device, &info, nullptr, &image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(program.device, image, &needs);
  Check(vkBindImageMemory(program.device, image,
                          program.Allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  program.AtEnd([device = program.device, image] { vkDestroyImage(device, image, nullptr); });
  const VkImageMemoryBarrier layout{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                       0, nullptr, 0, nullptr, 1, &layout);
  return image;
}

// Twice, on a queue that can do nothing else.
void Copies() {
  Program program;
  const auto queue = std::ranges::find_if(
      program.queues, [](sample::Queue one) { return !(one.flags & VK_QUEUE_COMPUTE_BIT); });
  const sample::Buffer host =
      program.MakeBuffer(4096, kMappable, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const sample::Buffer local = program.MakeBuffer(8192, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  VkCommandBuffer commands = program.Begin(program.MakePool(queue->family));
  vkCmdFillBuffer(commands, local.handle, 4096, VK_WHOLE_SIZE, 7);
  Compute::Barrier(commands);
  const std::array<VkBufferCopy, 2> regions{{{4096, 0, 1000}, {6000, 2000, 24}}};
  vkCmdCopyBuffer(commands, local.handle, host.handle, 2, regions.data());
  Compute::Barrier(commands);
  const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {8, 4, 1}};
  vkCmdCopyBufferToImage(commands, host.handle, MakeImage(program, commands),
                         VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
  Compute::Barrier(commands);
  Compute::Run(queue->handle, End(commands));
  Compute::Run(queue->handle, commands);
  VkCommandBuffer work = program.Begin(program.pool);
  program.Dispatch(work, program.work, 1);
  Compute::Run(program.queue, End(work));
  std::printf("copied %u\n", host.words[0]);
}

void SleepAndDie(int /*status*/) {
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::raise(SIGKILL);
}

void ExitWith(void (*leave)(int)) {
  const Program program;
  RunSixTimes(program);
  program.PrintChecksum();
  leave(0);
}

// One child only exits, with the parent's handlers; the other starts Vulkan anew.
void Fork() {
  const auto in_child = [](auto action) {
    if (fork() == 0) {
      action();
      _exit(0);
    }
    wait(nullptr);
  };
  RunSixTimes(Program());
  in_child([] { std::exit(0); });
  in_child([] { RunSixTimes(Program()); });
}

// Shows that validation is at work.
void Invalid() {
  const Program program;
  VkCommandBuffer commands = program.Begin(program.pool);
  vkCmdFillBuffer(commands, program.data.handle, 1, 4, 0);
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> scenarios{
      {"reused", [] { RunSixTimes(Program()); }},
      {"vulkan_1_0", [] { RunSixTimes(Program(nullptr, VK_API_VERSION_1_0)); }},
      {"unknown_features", [] { RunSixTimes(Program(&kFeaturesBehindAnother)); }},
      {"simultaneous", Simultaneous},
      {"submit2", Submit2},
      {"device_masks", DeviceMasks},
      {"secondary", Secondary},
      {"resets", Resets},
      {"wait_before_signal", WaitBeforeSignal},
      {"two_queues", [] { TwoQueues(false); }},
      {"held_queues", [] { TwoQueues(true); }},
      {"two_devices", TwoDevices},
      {"long", Long},
      {"own_queries", OwnQueries},
      {"names", Names},
      {"labels", Labels},
      {"endless-label", EndlessLabel},
      {"counted", [] { Counted(false); }},
      {"counted_reused", [] { Counted(true); }},
      {"copies", Copies},
      {"exit", [] { ExitWith(std::exit); }},
      {"hard_exit", [] { ExitWith(_exit); }},
      {"killed", [] { ExitWith(SleepAndDie); }},
      {"fork", Fork},
      {"invalid", Invalid}};
  layers.assign(arguments + 2, arguments + count);
  scenarios.at(arguments[1])();
}
