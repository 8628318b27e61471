#include "rocm/queued_work.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>
#include <utility>

#include "core/gpu_work.hpp"
#include "core/ranges.hpp"
#include "core/sites/call_site.hpp"

namespace ridge::collector::rocm {
namespace {

// Copies are in no queue, and their tickets are apart from the dispatch ids.
constexpr uint64_t kCopyQueue = std::numeric_limits<uint32_t>::max();
constexpr uint64_t kFirstCopyTicket = uint64_t{1} << 63;

}  // namespace

void QueuedWork::Enqueue(const abi::DispatchInfo& dispatch, uint64_t call,
                         const KernelSymbol* symbol, bool can_count, bool is_collective) {
  Work work{.event = {.flow = call, .flags = HipCalls::KernelFlags()}};
  if (counting_) work.profiled = counting_->Take(dispatch, symbol, can_count, is_collective);
  if (counting_ ? !work.profiled : !tracer_.IsRecording()) return;
  const int32_t gpu = gpus_.Use(dispatch.agent_id).value_or(0);
  // A profile's recorder fills these in from the launch.
  if (!counting_) {
    record::Event& event = work.event;
    event.track = tracer_.Queue(gpu, dispatch.queue_id);
    event.name = tracer_.Name(symbol ? std::string_view(symbol->name) : "unnamed kernel");
    event.detail = symbol ? tracer_.Shape(symbol->ShapeOf(dispatch)) : 0;
    event.launch = tracer_.LaunchId(tracer_.NextSequence());
    SetOrigin(event, dispatch.kernel_id + 1);
  } else {
    work.profiled->launch.site = CallSite(tracer_, dispatch.kernel_id + 1);
  }
  Add(dispatch.dispatch_id, std::move(work));
}

void QueuedWork::OnCopy(const abi::TracingRecord& record, HipCalls& calls, uint64_t& ticket) {
  const auto& copy = *static_cast<const abi::MemoryCopy*>(record.payload);
  if (record.phase == abi::Phase::kExit)
    return End(ticket, copy.start_timestamp, copy.end_timestamp);
  ticket = kFirstCopyTicket + copies_++;
  if (!tracer_.IsRecording()) return;
  const std::optional<int32_t> from = gpus_.Use(copy.src_agent_id);
  const std::optional<int32_t> to = gpus_.Use(copy.dst_agent_id);
  record::Event event{
      .flow = record.correlation_id.internal,
      .value = static_cast<double>(copy.bytes),
      .track = tracer_.Queue(from.value_or(to.value_or(0)), kCopyQueue, "copy engines"),
      .name = tracer_.Name(from && to && from != to ? record::kPeerCopyName
                                                    : record::CopyName(!from, !to)),
      .kind = record::EventKind::kCopy,
      .flags = calls.CopyFlags(!from, !to)};
  SetOrigin(event, kFirstCopyTicket);
  Add(ticket, {event});
}

void QueuedWork::SetOrigin(record::Event& event, uint64_t work) {
  event.stack = tracer_.Stack(OpenRanges());
  event.thread = tracer_.ThisThread() + 1;
  event.site = CallSite(tracer_, work);
}

void QueuedWork::Add(uint64_t ticket, Work work) {
  const std::lock_guard lock(mutex_);
  queued_.insert_or_assign(queued_.end(), ticket, std::move(work));
}

abi::Id QueuedWork::ConfigFor(uint64_t dispatch_id) {
  const std::lock_guard lock(mutex_);
  const auto found = queued_.find(dispatch_id);
  return found != queued_.end() && found->second.IsCounted()
             ? found->second.profiled->choice->config
             : 0;
}

void QueuedWork::Complete(const abi::TracedDispatch& dispatch) {
  End(dispatch.dispatch_info.dispatch_id, dispatch.start_timestamp, dispatch.end_timestamp);
}

void QueuedWork::AddCounters(const abi::CountedDispatch& dispatch,
                             std::span<const abi::CounterRecord> records) {
  End(dispatch.dispatch_info.dispatch_id, dispatch.start_timestamp, dispatch.end_timestamp,
      records);
}

void QueuedWork::End(uint64_t ticket, uint64_t start_ns, uint64_t end_ns, Counters counters) {
  const std::lock_guard lock(mutex_);
  const auto found = queued_.find(ticket);
  if (found == queued_.end()) return;
  Work& work = found->second;
  const bool is_timed = start_ns != 0 && end_ns >= start_ns;
  work.event.begin_ns = is_timed ? sdk_.SteadyTime(start_ns) : Tracer::Now();
  work.event.duration_ns = is_timed ? static_cast<int64_t>(end_ns - start_ns) : 0;
  work.has_ended = true;
  if (work.IsCounted() != counters.has_value()) return;

  Work ended = std::move(queued_.extract(found).mapped());
  if (ended.profiled) {
    counting_->Record(std::move(*ended.profiled), ended.event, counters);
  } else if (is_timed) {
    tracer_.Add(ended.event);
  } else {
    tracer_.CountDropped(1);
  }
}

void QueuedWork::Watch(bool is_serialised) {
  const std::lock_guard lock(mutex_);
  const auto oldest = std::ranges::find_if(
      queued_, [](const auto& entry) { return entry.second.profiled && !entry.second.has_ended; });
  if (!is_serialised || oldest == queued_.end()) return counting_->Watch(0, nullptr);
  counting_->Watch(oldest->first, oldest->second.profiled->kernel);
}

size_t QueuedWork::Size() {
  const std::lock_guard lock(mutex_);
  return queued_.size();
}

// A program can see its work end, and exit, before the SDK's thread has reported it.
void QueuedWork::Finish() {
  for (int round = 0; round < 100 && Size() > 0; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const std::lock_guard lock(mutex_);
  for (auto& [ticket, work] : std::exchange(queued_, {})) {
    if (!work.profiled) {
      tracer_.CountDropped(1);
    } else if (work.has_ended) {
      counting_->Record(std::move(*work.profiled), work.event, std::nullopt);
    } else {
      counting_->NoteUnfinished();
    }
  }
  if (counting_) counting_->Watch(0, nullptr);
}

}  // namespace ridge::collector::rocm
