#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "vulkan/hooks/hooks.hpp"

namespace ridge::collector::vulkan {
namespace {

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
VKAPI_ATTR VkResult Submit(VkQueue queue, uint32_t count, const Batch* first, VkFence fence) {
  const char* name = std::is_same_v<Batch, VkSubmitInfo> ? "vkQueueSubmit" : "vkQueueSubmit2";
  std::span<const Batch> batches(first, count);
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
  const VkResult result = (device.api.*kNext)(queue, count, batches.data(), fence);
  timed.reset();
  if (submission && result == VK_SUCCESS) {
    device.sink.Guard([&] { device.submissions.Send(queue, *submission); });
  }
  if (reserved) device.submissions.CancelUnsent(queue);
  return result;
}

// Like Before, and the action is given the queue too.
struct OnQueue {
  static void Run(Device& device, auto pass_on, auto action, VkQueue queue, auto... rest) {
    Before::Run(device, pass_on, action, queue, queue, rest...);
  }
};

// A way to hook a call: it is shown under the name that `describe(...)` returns.
struct Timed {
  struct As {
    const char* name;
    bool waits = true;
  };
  static VkResult Run(Device& device, auto pass_on, auto describe, auto /*handle*/, auto... rest) {
    const As as = describe(rest...);
    const TimedCall timed(device.sink, as.name, as.waits);
    return pass_on();
  }
};

constexpr auto kGetResults = [](VkQueryPool, uint32_t, uint32_t, size_t, void*, VkDeviceSize,
                                VkQueryResultFlags flags) {
  return Timed::As{"vkGetQueryPoolResults", (flags & VK_QUERY_RESULT_WAIT_BIT) != 0};
};

}  // namespace

std::span<const Hook> QueueHooks() {
  static const std::array hooks{
      RIDGE_HOOK_AS(QueueSubmit, Submit<&DeviceApi::QueueSubmit, VkSubmitInfo>),
      RIDGE_HOOK_AS(QueueSubmit2, Submit<&DeviceApi::QueueSubmit2, VkSubmitInfo2>),
      RIDGE_HOOK_AS(QueueSubmit2KHR, Submit<&DeviceApi::QueueSubmit2KHR, VkSubmitInfo2>),
      RIDGE_ON(QueueBeginDebugUtilsLabelEXT, OnQueue,
               [](Device& device, VkQueue queue, auto* label) {
                 device.submissions.BeginLabel(queue, label->pLabelName);
               }),
      RIDGE_ON(QueueEndDebugUtilsLabelEXT, OnQueue,
               [](Device& device, VkQueue queue) { device.submissions.EndLabel(queue); }),
      RIDGE_ON(WaitForFences, Timed, [](auto...) { return Timed::As{"vkWaitForFences"}; }),
      RIDGE_ON_BOTH(WaitSemaphores, Timed, [](auto...) { return Timed::As{"vkWaitSemaphores"}; }),
      RIDGE_ON(QueueWaitIdle, Timed, [] { return Timed::As{"vkQueueWaitIdle"}; }),
      RIDGE_ON(DeviceWaitIdle, Timed, [] { return Timed::As{"vkDeviceWaitIdle"}; }),
      RIDGE_ON(GetQueryPoolResults, Timed, kGetResults),
      RIDGE_ON(AcquireNextImageKHR, Timed,
               [](auto...) { return Timed::As{"vkAcquireNextImageKHR"}; }),
      RIDGE_ON(QueuePresentKHR, Timed,
               [](auto...) {
                 return Timed::As{"vkQueuePresentKHR", false};
               }),
  };
  return hooks;
}

}  // namespace ridge::collector::vulkan
