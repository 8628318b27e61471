#include "vulkan/queues/queue.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "record/session.hpp"

namespace ridge::collector::vulkan {
namespace {

// Two clocks drift apart by a few microseconds in this time.
constexpr int64_t kCalibrationLifeNs = 100'000'000;
// For programs that begin labels and never end them.
constexpr size_t kMostOpenLabels = 64;

std::atomic<uint32_t> queue_count = 0;

// A driver drains the queue on both sides of a counted dispatch, so the gaps next to it are not the
// program's.
void MarkCounted(const Submission& submission, Sink& sink) {
  std::optional<int64_t> last_end_ns;
  std::optional<int64_t> counted_from_ns;
  for (const std::shared_ptr<Execution>& execution : submission.executions) {
    for (const auto& [step, work] : execution->taken) {
      if (!work.time) continue;
      if (work.is_counted && !counted_from_ns) {
        counted_from_ns = last_end_ns.value_or(work.time->begin_ns);
      } else if (!work.is_counted && counted_from_ns) {
        sink.AddDisturbance({*std::exchange(counted_from_ns, std::nullopt), work.time->begin_ns});
      }
      last_end_ns = work.time->end_ns;
    }
  }
  if (counted_from_ns) sink.AddDisturbance({*counted_from_ns, *last_end_ns});
}

}  // namespace

Queue::Queue(const Context& context, QueryStore& queries, VkQueue handle)
    : context_(context), queries_(queries), handle_(handle), id_{context.gpu.id, queue_count++} {}

// A label is complete when it has ended and its work has run, which is when nothing refers to it.
void Queue::Push(Labels& stack, std::string name) {
  if (stack.size() == kMostOpenLabels) stack.erase(stack.begin());
  stack.emplace_back(new Label{std::move(name)}, [&sink = context_.sink](Label* label) {
    sink.Guard([&] { sink.AddLabel(*label); });
    delete label;
  });
  open_labels_.reset();
}

void Queue::Pop(Labels& stack) {
  if (stack.empty()) return;
  stack.back()->has_ended = true;
  stack.pop_back();
  open_labels_.reset();
}

void Queue::EndAllLabels() {
  queue_labels_.clear();
  buffer_labels_.clear();
  open_labels_.reset();
}

const std::shared_ptr<const Labels>& Queue::OpenLabels() {
  if (!open_labels_) {
    Labels all = queue_labels_;
    all.insert(all.end(), buffer_labels_.begin(), buffer_labels_.end());
    open_labels_ = std::make_shared<const Labels>(std::move(all));
  }
  return open_labels_;
}

Submission& Queue::Open(uint32_t family, uint64_t call) {
  if (!copier_) {
    const uint32_t valid_bits = context_.gpu.families[family].timestampValidBits;
    id_.track = context_.sink.AddQueue(id_);
    copier_.emplace(context_, family);
    clock_.emplace(context_.gpu.properties.limits.timestampPeriod, std::max(valid_bits, 1U));
  }
  return pending_.emplace_back(Submission{
      .call = call, .submitted_ns = record::SteadyNanoseconds(), .fence = copier_->TakeFence()});
}

void Queue::Add(Submission& submission, const std::shared_ptr<const Recording>& recording) {
  const auto execution = std::make_shared<Execution>(
      recording, queries_, !RunsShaders(context_.gpu.families[recording->family]));
  for (const std::shared_ptr<QueryBlock>& block : recording->blocks) {
    // What the host reads is never in simultaneous use, so its earlier execution has ended.
    for (const auto& [queue, user] : block->users) {
      const std::shared_ptr<Execution> earlier = user.lock();
      if (earlier && (earlier->recording == recording || earlier->is_timed_on_host)) {
        earlier->ReadOnHost();
      }
    }
    block->users[handle_] = execution;
  }
  execution->ResetOnHost();
  TakeWork(submission, *execution);
  submission.executions.push_back(execution);
}

void Queue::TakeWork(const Submission& submission, Execution& execution) {
  for (const Step& step : execution.recording->steps) {
    if (step.command.kind == Command::Kind::kBeginLabel) {
      Push(buffer_labels_, step.command.name);
    } else if (step.command.kind == Command::Kind::kEndLabel) {
      Pop(buffer_labels_);
    } else if (Work work{&step.command, OpenLabels(), id_, submission.call, submission.submitted_ns,
                         step.counter_query.has_value()};
               context_.sink.Take(work)) {
      execution.taken.emplace_back(&step, std::move(work));
    }
  }
}

bool Queue::Repeats(const Recording& recording) const {
  return std::ranges::any_of(recording.blocks, [&](const std::shared_ptr<QueryBlock>& block) {
    const auto user = block->users.find(handle_);
    const auto earlier = user == block->users.end() ? nullptr : user->second.lock();
    return earlier && !earlier->is_covered;
  });
}

VkCommandBuffer Queue::CopyResults(Submission& submission) {
  const std::span uncovered =
      std::span(submission.executions)
          .subspan(std::exchange(submission.copied, submission.executions.size()));
  for (const std::shared_ptr<Execution>& execution : uncovered) execution->is_covered = true;
  VkCommandBuffer commands = copier_->Record(uncovered);
  if (commands) submission.own_buffers.push_back(commands);
  return commands;
}

// Its own buffers may be pending among the program's, so they are not used again.
void Queue::CancelUnsent() {
  if (!pending_.empty() && !pending_.back().is_sent) pending_.pop_back();
}

void Queue::Collect() {
  const DeviceApi& api = context_.api;
  while (!pending_.empty() && pending_.front().is_sent) {
    const VkResult status = api.GetFenceStatus(api.handle, pending_.front().fence);
    if (status == VK_NOT_READY) return;
    const Submission ended = std::move(pending_.front());
    pending_.pop_front();
    copier_->Recycle(ended.own_buffers, ended.fence);
    if (status == VK_SUCCESS) {
      Report(ended);
    } else {
      context_.sink.AddNote("device_lost", "The device was lost, and its last work is left out.");
    }
  }
}

// The quickest of a few readings has the least doubt about when it was taken.
void Queue::Calibrate() {
  const VkCalibratedTimestampInfoEXT info{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, nullptr,
                                          VK_TIME_DOMAIN_DEVICE_EXT};
  const DeviceApi& api = context_.api;
  int64_t quickest_ns = std::numeric_limits<int64_t>::max();
  for (int reading = 0; reading < 3; ++reading) {
    uint64_t ticks = 0;
    uint64_t deviation = 0;
    const int64_t before_ns = record::SteadyNanoseconds();
    if (api.GetCalibratedTimestampsEXT(api.handle, 1, &info, &ticks, &deviation) < 0) return;
    calibrated_ns_ = record::SteadyNanoseconds();
    if (calibrated_ns_ - before_ns >= quickest_ns) continue;
    quickest_ns = calibrated_ns_ - before_ns;
    clock_->Calibrate(ticks, before_ns + quickest_ns / 2);
  }
}

void Queue::Report(const Submission& submission) {
  const int64_t now_ns = record::SteadyNanoseconds();
  std::optional<std::pair<uint64_t, uint64_t>> whole;
  for (const std::shared_ptr<Execution>& execution : submission.executions) {
    execution->ReadOnHost();
    if (const auto ticks = execution->Ticks())
      whole = {whole.value_or(*ticks).first, ticks->second};
  }
  if (whole) {
    if (context_.can.readable_clock && now_ns - calibrated_ns_ > kCalibrationLifeNs) Calibrate();
    clock_->Confine(whole->first, whole->second, submission.submitted_ns, now_ns);
  }
  for (const std::shared_ptr<Execution>& execution : submission.executions) {
    execution->Resolve(*clock_);
    for (auto& [step, work] : execution->taken) context_.sink.AddWork(work);
  }
  if (context_.can.counters) MarkCounted(submission, context_.sink);
}

void Queue::Spoil(const QueryBlock& block) {
  for (const Submission& submission : pending_) {
    for (const std::shared_ptr<Execution>& execution : submission.executions) {
      execution->is_spoiled |=
          std::ranges::any_of(execution->recording->blocks,
                              [&](const auto& written) { return written.get() == &block; });
    }
  }
}

}  // namespace ridge::collector::vulkan
