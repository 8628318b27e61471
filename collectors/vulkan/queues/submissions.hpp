#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "vulkan/queues/queue.hpp"

namespace ridge::collector::vulkan {

// One of the command buffers of a submit.
struct Submitted {
  std::shared_ptr<const Recording> recording;  // Null if it has nothing to follow.
  bool allows_insertion = true;                // Its batch may be given more command buffers.
  VkCommandBuffer insert_before = nullptr;     // Set by Prepare.
};

// Follows the submits to a device's queues until their results are with the sink. Any thread may
// call it, and none waits in it while it holds up another.
class Submissions {
 public:
  // `before_first_work` is called once, ahead of any work.
  Submissions(const Context& context, QueryStore& queries, std::function<void()> before_first_work);

  void BeginLabel(VkQueue queue, std::string name);
  void EndLabel(VkQueue queue);

  [[nodiscard]] std::unique_lock<std::mutex> Reserve(VkQueue queue);
  // With the queue reserved, just before the program's submit is passed on. Null if there is
  // nothing to follow; otherwise Send must come next. CancelUnsent clears up after any failure on
  // the way.
  Submission* Prepare(VkQueue queue, std::span<Submitted> buffers, uint64_t call);
  void Send(VkQueue queue, Submission& submission);
  void CancelUnsent(VkQueue queue);

  void Collect();
  // Also waits a little for work that is still running.
  void Finish();

 private:
  using Lock = std::unique_lock<std::mutex>;

  Queue& QueueOf(VkQueue handle);
  void CollectLocked();
  bool CollectUntil(Lock& lock, std::chrono::milliseconds patience,
                    const std::function<bool()>& is_done);
  void AwaitOtherQueues(Lock& lock, VkQueue queue, std::span<const Submitted> buffers);
  void Spoil(const QueryBlock& block);

  const Context& context_;
  QueryStore& queries_;
  std::function<void()> before_first_work_;
  std::mutex mutex_;
  std::map<VkQueue, Queue> queues_;
  std::chrono::milliseconds patience_with_queues_;
};

}  // namespace ridge::collector::vulkan
