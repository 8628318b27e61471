#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vulkan/queries/copier.hpp"
#include "vulkan/queues/execution.hpp"
#include "vulkan/queues/gpu_clock.hpp"

namespace ridge::collector::vulkan {

// One call that submits command buffers. The layer follows it with a submit of its own, which
// copies the results and signals a fence, so the program's fences and semaphores stay untouched.
struct Submission {
  uint64_t call = 0;
  int64_t submitted_ns = 0;
  std::vector<std::shared_ptr<Execution>> executions;
  size_t copied = 0;  // How many of them an own buffer already covers.
  std::vector<VkCommandBuffer> own_buffers;
  VkFence fence = VK_NULL_HANDLE;
  bool is_sent = false;
};

// The labels and the unread submissions of one queue. For one thread at a time.
class Queue {
 public:
  Queue(const Context& context, QueryStore& queries, VkQueue handle);

  // The queue's own labels. They nest apart from those of command buffers.
  void BeginLabel(std::string name) { Push(queue_labels_, std::move(name)); }
  void EndLabel() { Pop(queue_labels_); }
  void EndAllLabels();

  // The reference is valid until the submission is sent or cancelled.
  Submission& Open(uint32_t family, uint64_t call);
  void Add(Submission& submission, const std::shared_ptr<const Recording>& recording);
  // Whether `recording` would overwrite results that no own buffer covers yet.
  [[nodiscard]] bool Repeats(const Recording& recording) const;
  // An own buffer that covers them. It may be null.
  VkCommandBuffer CopyResults(Submission& submission);
  void CancelUnsent();

  // Hands the work that has run to the sink.
  void Collect();
  [[nodiscard]] bool IsIdle() const { return pending_.empty(); }
  // Marks the unread executions that write to `block`.
  void Spoil(const QueryBlock& block);

  // Held for the whole of a submit, for queues that the program need not lock itself.
  std::mutex submitting;

 private:
  void Push(Labels& stack, std::string name);
  void Pop(Labels& stack);
  const std::shared_ptr<const Labels>& OpenLabels();
  void TakeWork(const Submission& submission, Execution& execution);
  void Calibrate();
  void Report(const Submission& submission);

  const Context& context_;
  QueryStore& queries_;
  VkQueue handle_;
  QueueId id_;
  Labels queue_labels_;
  Labels buffer_labels_;  // One may begin in one command buffer and end in another.
  std::shared_ptr<const Labels> open_labels_;
  // A queue's family is known from its first command buffer.
  std::optional<Copier> copier_;
  std::optional<GpuClock> clock_;
  int64_t calibrated_ns_ = 0;
  std::deque<Submission> pending_;
};

}  // namespace ridge::collector::vulkan
