#include "rocm/trace_guest.hpp"

#include <chrono>
#include <limits>
#include <thread>

#include "core/gpu_work.hpp"
#include "core/ranges.hpp"
#include "rocm/agents.hpp"
#include "rocm/hwmon.hpp"

namespace ridge::collector::rocm {
namespace {

using abi::Phase;
using abi::Tracing;
using record::EventKind;

// Copies are in no queue, and their tickets are apart from the dispatch ids.
constexpr uint64_t kCopyQueue = std::numeric_limits<uint32_t>::max();
constexpr uint64_t kFirstCopyTicket = uint64_t{1} << 63;

// The SDK's clock is CLOCK_BOOTTIME. The quickest of a few readings was not interrupted.
int64_t ClockOffset(const Sdk& sdk) {
  int64_t offset_ns = std::numeric_limits<int64_t>::max();
  for (int attempt = 0; attempt < 4; ++attempt) {
    uint64_t theirs_ns = 0;
    sdk.Check(sdk.get_timestamp(&theirs_ns), "read its clock");
    offset_ns = std::min(offset_ns, Tracer::Now() - static_cast<int64_t>(theirs_ns));
  }
  return offset_ns;
}

}  // namespace

TraceGuest::TraceGuest(Tracer& tracer, const char* sdk_file)
    : tracer_(tracer), sdk_(sdk_file), clock_offset_ns_(ClockOffset(sdk_)) {
  for (auto& [agent, device] : FindGpus(sdk_, tracer.Settings().devices)) {
    Gpu& gpu = gpus_[agent.id];
    gpu.device = std::move(device);
    gpu.sensors = SensorsOf(agent);
  }
  Listen();
}

void TraceGuest::Listen() {
  const auto on_trace = [](abi::TracingRecord record, uint64_t* kept, void* self) {
    TraceGuest& guest = *static_cast<TraceGuest*>(self);
    try {
      // A forked child has the callbacks, but a tracer of its own.
      if (Tracer::Get() == &guest.tracer_) guest.OnTrace(record, *kept);
    } catch (const std::exception& error) {
      guest.ReportProblem(error.what());
    }
  };
  abi::Id context = 0;
  sdk_.Check(sdk_.create_context(&context), "make a context");
  const auto listen = [&](Tracing kind, const std::vector<int32_t>& operations = {}) {
    sdk_.Check(sdk_.configure_callback_tracing_service(context, kind, operations.data(),
                                                       operations.size(), on_trace, this),
               "set up tracing");
  };
  for (const Tracing kind :
       {Tracing::kCodeObject, Tracing::kKernelDispatch, Tracing::kMemoryCopy,
        Tracing::kMemoryAllocation, Tracing::kMarkerCore, Tracing::kMarkerControl}) {
    listen(kind);
  }
  listen(Tracing::kHipRuntime, calls_.Operations());
  sdk_.Check(sdk_.start_context(context), "start tracing");
}

void TraceGuest::OnTrace(const abi::TracingRecord& record, uint64_t& kept) {
  switch (record.kind) {
    case Tracing::kHipRuntime:
      calls_.OnCall(record, kept);
      break;
    case Tracing::kKernelDispatch:
      OnDispatch(record);
      break;
    case Tracing::kMemoryCopy:
      OnCopy(record, kept);
      break;
    case Tracing::kMemoryAllocation:
      if (record.phase == Phase::kExit) OnAllocation(record);
      break;
    case Tracing::kCodeObject:
      symbols_.OnCodeObject(record);
      break;
    case Tracing::kMarkerCore:
      roctx_.OnCall(record);
      break;
    case Tracing::kMarkerControl:
      if (record.phase == Phase::kEnter)
        tracer_.SetOpenByProgram(record.operation == abi::kProfilerResume);
      break;
    case Tracing::kRccl:
      break;
  }
}

void TraceGuest::OnDispatch(const abi::TracingRecord& record) {
  const auto& dispatch = *static_cast<const abi::TracedDispatch*>(record.payload);
  const abi::DispatchInfo& info = dispatch.dispatch_info;
  if (record.operation == abi::kDispatchComplete) {
    Complete(info.dispatch_id, dispatch.start_timestamp, dispatch.end_timestamp);
  } else if (record.phase == Phase::kEnter && tracer_.IsRecording()) {
    const std::shared_ptr<const KernelSymbol> symbol = symbols_.Find(info.kernel_id);
    Queue(info.dispatch_id, record,
          {.track = tracer_.Queue(Use(info.agent_id).value_or(0), info.queue_id),
           .name = tracer_.Name(symbol ? std::string_view(symbol->name) : "unnamed kernel"),
           .detail = symbol ? tracer_.Shape(symbol->ShapeOf(info)) : 0,
           .kind = EventKind::kKernel,
           .flags = HipCalls::KernelFlags()});
  }
}

void TraceGuest::OnCopy(const abi::TracingRecord& record, uint64_t& ticket) {
  const auto& copy = *static_cast<const abi::MemoryCopy*>(record.payload);
  if (record.phase == Phase::kExit) {
    Complete(ticket, copy.start_timestamp, copy.end_timestamp);
    return;
  }
  ticket = kFirstCopyTicket + copies_++;
  if (!tracer_.IsRecording()) return;
  const std::optional<int32_t> from = Use(copy.src_agent_id);
  const std::optional<int32_t> to = Use(copy.dst_agent_id);
  Queue(ticket, record,
        {.value = static_cast<double>(copy.bytes),
         .track = tracer_.Queue(from.value_or(to.value_or(0)), kCopyQueue, "copy engines"),
         .name = tracer_.Name(from && to && from != to ? kPeerCopyName : CopyName(!from, !to)),
         .kind = EventKind::kCopy,
         .flags = calls_.CopyFlags(!from, !to)});
}

void TraceGuest::OnAllocation(const abi::TracingRecord& record) {
  const auto& block = *static_cast<const abi::MemoryAllocation*>(record.payload);
  const int64_t time_ns = static_cast<int64_t>(block.end_timestamp) + clock_offset_ns_;
  if (block.address == 0) return;
  const std::lock_guard lock(mutex_);
  if (record.operation == abi::kAllocate || record.operation == abi::kAllocateVirtual) {
    const std::optional<int32_t> gpu = Use(block.agent_id);
    if (!gpu) calls_.AddPinned(block.address, block.allocation_size);
    const uint32_t track = memory_tracks_[block.address] =
        MemoryTrack(tracer_, gpu.value_or(0), gpu ? Memory::kDevice : Memory::kPinned);
    tracer_.Allocate(track, time_ns, block.address, block.allocation_size);
  } else if (const auto known = memory_tracks_.extract(block.address)) {
    calls_.RemovePinned(block.address);
    tracer_.Free(known.mapped(), time_ns, block.address);
  }
}

void TraceGuest::Queue(uint64_t ticket, const abi::TracingRecord& record, record::Event work) {
  work.flow = record.correlation_id.internal;
  work.stack = tracer_.Stack(OpenRanges());
  const std::lock_guard lock(mutex_);
  queued_[ticket] = work;
}

void TraceGuest::Complete(uint64_t ticket, uint64_t start_ns, uint64_t end_ns) {
  const std::lock_guard lock(mutex_);
  const auto entry = queued_.extract(ticket);
  if (!entry) return;
  if (start_ns == 0 || end_ns < start_ns) {
    tracer_.CountDropped(1);
    return;
  }
  record::Event& work = entry.mapped();
  work.begin_ns = static_cast<int64_t>(start_ns) + clock_offset_ns_;
  work.duration_ns = static_cast<int64_t>(end_ns - start_ns);
  tracer_.Add(work);
}

size_t TraceGuest::QueuedCount() {
  const std::lock_guard lock(mutex_);
  return queued_.size();
}

std::optional<int32_t> TraceGuest::Use(abi::Id agent) {
  const auto found = gpus_.find(agent);
  if (found == gpus_.end()) return std::nullopt;
  Gpu& gpu = found->second;
  if (!gpu.is_used.exchange(true)) tracer_.AddDevice(gpu.device);
  return gpu.device.id;
}

void TraceGuest::Tick() {
  if (!tracer_.IsRecording()) return;
  for (const auto& [agent, gpu] : gpus_) {
    if (gpu.is_used) gpu.sensors.Sample(tracer_, gpu.device.id);
  }
}

// A program can see its work end, and exit, before the SDK's thread has reported it.
void TraceGuest::Finish(Departure /*reason*/) {
  for (int round = 0; round < 100 && QueuedCount() > 0; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const std::lock_guard lock(mutex_);
  tracer_.CountDropped(queued_.size());
  queued_.clear();
}

void TraceGuest::ReportProblem(std::string_view message) {
  tracer_.AddNote("hip_not_traced", Format("Some HIP work may be missing: {}.", message));
}

}  // namespace ridge::collector::rocm
