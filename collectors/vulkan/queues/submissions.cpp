#include "vulkan/queues/submissions.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace ridge::collector::vulkan {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 2s;

bool IsUsedElsewhere(const QueryBlock& block, VkQueue queue) {
  return std::ranges::any_of(block.users, [&](const auto& entry) {
    const std::shared_ptr<Execution> user = entry.second.lock();
    return entry.first != queue && user && !user->is_timed_on_host;
  });
}

bool AnyBlock(std::span<const Submitted> buffers, auto test) {
  return std::ranges::any_of(buffers, [&](const Submitted& buffer) {
    return buffer.recording && std::ranges::any_of(buffer.recording->blocks,
                                                   [&](const auto& block) { return test(*block); });
  });
}

}  // namespace

Submissions::Submissions(const Context& context, QueryStore& queries,
                         std::function<void()> before_first_work)
    : context_(context),
      queries_(queries),
      before_first_work_(std::move(before_first_work)),
      patience_with_queues_(kPatience) {}

Queue& Submissions::QueueOf(VkQueue handle) {
  return queues_.try_emplace(handle, context_, queries_, handle).first->second;
}

void Submissions::BeginLabel(VkQueue queue, std::string name) {
  const Lock lock(mutex_);
  QueueOf(queue).BeginLabel(std::move(name));
}

void Submissions::EndLabel(VkQueue queue) {
  const Lock lock(mutex_);
  QueueOf(queue).EndLabel();
}

std::unique_lock<std::mutex> Submissions::Reserve(VkQueue queue) {
  Lock lock(mutex_);
  std::mutex& submitting = QueueOf(queue).submitting;
  lock.unlock();
  return Lock(submitting);
}

Submission* Submissions::Prepare(VkQueue queue, std::span<Submitted> buffers, uint64_t call) {
  const auto first = std::ranges::find_if(
      buffers, [](const Submitted& buffer) { return buffer.recording != nullptr; });
  if (first == buffers.end()) return nullptr;
  Lock lock(mutex_);
  AwaitOtherQueues(lock, queue, buffers);

  Queue& own = QueueOf(queue);
  Submission& submission = own.Open(first->recording->family, call);
  for (Submitted& buffer : buffers) {
    if (!buffer.recording) continue;
    const bool repeats = own.Repeats(*buffer.recording);
    if (repeats && buffer.allows_insertion) buffer.insert_before = own.CopyResults(submission);
    own.Add(submission, buffer.recording);
    for (const std::shared_ptr<QueryBlock>& block : buffer.recording->blocks) {
      if ((repeats && !buffer.allows_insertion) || IsUsedElsewhere(*block, queue)) Spoil(*block);
    }
  }
  const auto has_work = [](const auto& execution) { return !execution->taken.empty(); };
  if (before_first_work_ && std::ranges::any_of(submission.executions, has_work)) {
    std::exchange(before_first_work_, nullptr)();
  }
  return &submission;
}

// A command buffer's queries cannot serve two queues at once, so the later submit waits. The other
// queue may itself be waiting for what the program does next, so this gives up, and tries only
// briefly from then on.
void Submissions::AwaitOtherQueues(Lock& lock, VkQueue queue, std::span<const Submitted> buffers) {
  const auto are_free = [&] {
    return !AnyBlock(buffers,
                     [&](const QueryBlock& block) { return IsUsedElsewhere(block, queue); });
  };
  if (are_free()) return;
  CollectLocked();
  if (are_free()) return;
  const int64_t begin_ns = Tracer::Now();
  if (!CollectUntil(lock, patience_with_queues_, are_free)) patience_with_queues_ = 2ms;
  context_.sink.AddDisturbance({begin_ns, Tracer::Now()});
}

void Submissions::Spoil(const QueryBlock& block) {
  context_.sink.AddNote("shared_command_buffer",
                        "Some work has no times or counts, as its command buffer was pending more "
                        "than once and the executions could not be kept apart.");
  for (auto& [handle, queue] : queues_) queue.Spoil(block);
}

void Submissions::Send(VkQueue queue, Submission& submission) {
  Lock lock(mutex_);
  VkCommandBuffer copies = QueueOf(queue).CopyResults(submission);
  lock.unlock();
  const VkSubmitInfo batch{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &copies};
  Check(context_.api.QueueSubmit(queue, copies ? 1 : 0, &batch, submission.fence), "submit");
  lock.lock();
  submission.is_sent = true;
  CollectLocked();
}

void Submissions::CancelUnsent(VkQueue queue) {
  const Lock lock(mutex_);
  QueueOf(queue).CancelUnsent();
}

void Submissions::Collect() {
  const Lock lock(mutex_);
  CollectLocked();
}

void Submissions::CollectLocked() {
  for (auto& [handle, queue] : queues_) queue.Collect();
}

// It polls, as no thread may wait for a fence that another is just submitting.
bool Submissions::CollectUntil(Lock& lock, std::chrono::milliseconds patience,
                               const std::function<bool()>& is_done) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (CollectLocked(); !is_done(); CollectLocked()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    lock.unlock();
    std::this_thread::sleep_for(50us);
    lock.lock();
  }
  return true;
}

void Submissions::Finish() {
  Lock lock(mutex_);
  const auto are_idle = [&] {
    return std::ranges::all_of(queues_, [](const auto& entry) { return entry.second.IsIdle(); });
  };
  if (!CollectUntil(lock, kPatience, are_idle)) {
    context_.sink.AddNote("unfinished_launches", "Work that outlasted the program is left out.");
  }
  for (auto& [handle, queue] : queues_) queue.EndAllLabels();
}

}  // namespace ridge::collector::vulkan
