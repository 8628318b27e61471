#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

using Api = DeviceApi;

// Far from the numbers that CUDA and HIP give to their calls in the same process.
std::atomic<uint64_t> last_submit_call = uint64_t{1} << 40;

// The two forms of a batch.
std::span<const VkCommandBuffer> EntriesOf(const VkSubmitInfo& batch) {
  return {batch.pCommandBuffers, batch.commandBufferCount};
}
std::span<const VkCommandBufferSubmitInfo> EntriesOf(const VkSubmitInfo2& batch) {
  return {batch.pCommandBufferInfos, batch.commandBufferInfoCount};
}
void SetEntries(VkSubmitInfo& batch, std::span<const VkCommandBuffer> entries) {
  batch.pCommandBuffers = entries.data();
  batch.commandBufferCount = static_cast<uint32_t>(entries.size());
}
void SetEntries(VkSubmitInfo2& batch, std::span<const VkCommandBufferSubmitInfo> entries) {
  batch.pCommandBufferInfos = entries.data();
  batch.commandBufferInfoCount = static_cast<uint32_t>(entries.size());
}
VkCommandBuffer BufferOf(VkCommandBuffer entry) { return entry; }
VkCommandBuffer BufferOf(const VkCommandBufferSubmitInfo& entry) { return entry.commandBuffer; }
void Append(std::vector<VkCommandBuffer>& entries, VkCommandBuffer buffer) {
  entries.push_back(buffer);
}
void Append(std::vector<VkCommandBufferSubmitInfo>& entries, VkCommandBuffer buffer) {
  entries.push_back({VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, buffer});
}

template <typename Batch>
std::vector<Submitted> BuffersOf(Device& device, std::span<const Batch> batches) {
  std::vector<Submitted> buffers;
  for (const Batch& batch : batches) {
    const bool has_a_mask_for_each =
        FindInChain(batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    for (const auto& entry : EntriesOf(batch)) {
      buffers.push_back(
          {device.command_pools.At(BufferOf(entry)).Recorded(), !has_a_mask_for_each});
    }
  }
  return buffers;
}

// The program's batches with the layer's command buffers among them.
template <typename Batch>
struct ExtendedBatches {
  using Entry = std::ranges::range_value_t<decltype(EntriesOf(Batch()))>;

  ExtendedBatches(std::span<const Batch> original, std::span<const Submitted> buffers)
      : batches(original.begin(), original.end()) {
    auto buffer = buffers.begin();
    for (Batch& batch : batches) {
      std::vector<Entry>& extended = entries.emplace_back();
      for (const Entry& entry : EntriesOf(batch)) {
        if (VkCommandBuffer own = buffer++->insert_before) Append(extended, own);
        extended.push_back(entry);
      }
      SetEntries(batch, extended);
    }
  }

  std::vector<Batch> batches;
  std::list<std::vector<Entry>> entries;
};

template <auto kNext, typename Batch>
VkResult Submit(const char* name, VkQueue queue, std::span<const Batch> batches, VkFence fence) {
  Device& device = DeviceOf(queue);
  const uint64_t call = ++last_submit_call;
  Submission* submission = nullptr;
  std::optional<ExtendedBatches<Batch>> extended;
  std::unique_lock<std::mutex> reserved;
  device.sink.Guard([&] {
    reserved = device.submissions.Reserve(queue);
    std::vector<Submitted> buffers = BuffersOf(device, batches);
    Submission* prepared = device.submissions.Prepare(queue, buffers, call);
    if (std::ranges::any_of(buffers, &Submitted::insert_before)) {
      batches = extended.emplace(batches, buffers).batches;
    }
    submission = prepared;
  });
  // The layer's work before and after is no part of the program's call.
  std::optional<TimedCall> timed(std::in_place, device.sink, name, false, call);
  if (submission) submission->submitted_ns = Tracer::Now();
  const VkResult result =
      (device.api.*kNext)(queue, static_cast<uint32_t>(batches.size()), batches.data(), fence);
  timed.reset();
  if (submission && result == VK_SUCCESS) {
    device.sink.Guard([&] { device.submissions.Send(queue, *submission); });
  }
  if (reserved) device.submissions.CancelUnsent(queue);
  return result;
}

VKAPI_ATTR VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                                VkFence fence) {
  return Submit<&Api::QueueSubmit>("vkQueueSubmit", queue, std::span(batches, count), fence);
}

template <auto kNext>
VKAPI_ATTR VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* batches,
                                 VkFence fence) {
  return Submit<kNext>("vkQueueSubmit2", queue, std::span(batches, count), fence);
}

VKAPI_ATTR void QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  Before<&Api::QueueBeginDebugUtilsLabelEXT>(
      [&](Device& device) { device.submissions.BeginLabel(queue, label->pLabelName); }, queue,
      label);
}

VKAPI_ATTR void QueueEndDebugUtilsLabelEXT(VkQueue queue) {
  Before<&Api::QueueEndDebugUtilsLabelEXT>(
      [&](Device& device) { device.submissions.EndLabel(queue); }, queue);
}

template <auto kNext, typename Handle, typename... Arguments>
VkResult Timed(const char* name, bool waits, Handle handle, Arguments... arguments) {
  Device& device = DeviceOf(handle);
  const TimedCall timed(device.sink, name, waits);
  return (device.api.*kNext)(handle, arguments...);
}

VKAPI_ATTR VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* fences,
                                  VkBool32 all, uint64_t timeout) {
  return Timed<&Api::WaitForFences>("vkWaitForFences", true, device, count, fences, all, timeout);
}

template <auto kNext>
VKAPI_ATTR VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info,
                                   uint64_t timeout) {
  return Timed<kNext>("vkWaitSemaphores", true, device, info, timeout);
}

VKAPI_ATTR VkResult QueueWaitIdle(VkQueue queue) {
  return Timed<&Api::QueueWaitIdle>("vkQueueWaitIdle", true, queue);
}

VKAPI_ATTR VkResult DeviceWaitIdle(VkDevice device) {
  return Timed<&Api::DeviceWaitIdle>("vkDeviceWaitIdle", true, device);
}

VKAPI_ATTR VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first,
                                        uint32_t count, size_t size, void* data,
                                        VkDeviceSize stride, VkQueryResultFlags flags) {
  return Timed<&Api::GetQueryPoolResults>("vkGetQueryPoolResults", flags & VK_QUERY_RESULT_WAIT_BIT,
                                          device, pool, first, count, size, data, stride, flags);
}

VKAPI_ATTR VkResult AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                                        VkSemaphore semaphore, VkFence fence, uint32_t* index) {
  return Timed<&Api::AcquireNextImageKHR>("vkAcquireNextImageKHR", true, device, swapchain, timeout,
                                          semaphore, fence, index);
}

VKAPI_ATTR VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  return Timed<&Api::QueuePresentKHR>("vkQueuePresentKHR", false, queue, info);
}

}  // namespace

std::span<const Hook> QueueHooks() {
  static const std::array hooks{RIDGE_HOOK(QueueSubmit),
                                RIDGE_HOOK_WITH_ALIAS(QueueSubmit2),
                                RIDGE_HOOK(QueueBeginDebugUtilsLabelEXT),
                                RIDGE_HOOK(QueueEndDebugUtilsLabelEXT),
                                RIDGE_HOOK(WaitForFences),
                                RIDGE_HOOK_WITH_ALIAS(WaitSemaphores),
                                RIDGE_HOOK(QueueWaitIdle),
                                RIDGE_HOOK(DeviceWaitIdle),
                                RIDGE_HOOK(GetQueryPoolResults),
                                RIDGE_HOOK(AcquireNextImageKHR),
                                RIDGE_HOOK(QueuePresentKHR)};
  return hooks;
}

}  // namespace ridge::collector::vulkan
