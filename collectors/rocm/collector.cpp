#include "rocm/collector.hpp"

#include "core/gpu_work.hpp"
#include "core/sites/call_site.hpp"

namespace ridge::collector::rocm {
namespace {

using abi::Phase;
using abi::Tracing;

thread_local int rccl_depth = 0;

}  // namespace

template <typename Action>
void Collector::Guarded(void* self, Action action) {
  Collector& collector = *static_cast<Collector*>(self);
  try {
    // A forked child has the callbacks, but a tracer of its own.
    if (Tracer::Get() == &collector.tracer_) action(collector);
  } catch (const std::exception& error) {
    collector.ReportProblem(error.what());
  }
}

Collector::Collector(Tracer& tracer, const char* sdk_file)
    : tracer_(tracer),
      sdk_(sdk_file),
      session_(tracer.Settings().profiles ? std::make_unique<Session>(tracer) : nullptr),
      counting_(session_ ? std::make_unique<LaunchCounting>(*session_, sdk_, agents_) : nullptr) {
  try {
    if (session_ && !session_->settings.plan.passes.empty()) SetUpCounting();
  } catch (const Error& error) {
    NoteOnlyTimed(error);
  }
  SetUpTracing();
}

// In a context of its own, so that it can stop while tracing goes on.
void Collector::SetUpCounting() {
  const auto on_dispatch = [](abi::CountedDispatch dispatch, abi::Id* config, uint64_t*,
                              void* self) {
    Guarded(self, [&](Collector& collector) {
      *config = collector.work_.ConfigFor(dispatch.dispatch_info.dispatch_id);
    });
  };
  const auto on_records = [](abi::CountedDispatch dispatch, abi::CounterRecord* records,
                             size_t count, uint64_t, void* self) {
    Guarded(self, [&](Collector& collector) {
      collector.work_.AddCounters(dispatch, {records, count});
    });
  };
  abi::Id context = 0;
  sdk_.Check(sdk_.create_context(&context), "make a context");
  sdk_.Check(sdk_.configure_callback_dispatch_counting_service(context, on_dispatch, this,
                                                               on_records, this),
             "set up counting");
  switch_.emplace(sdk_, context, *session_);
}

void Collector::SetUpTracing() {
  const auto on_trace = [](abi::TracingRecord record, uint64_t* kept, void* self) {
    Guarded(self, [&](Collector& collector) { collector.OnTrace(record, *kept); });
  };
  // The request for a correlation id is the only callback before the SDK knows of a launch.
  const auto on_request = [](uint64_t, abi::Id, int, int32_t, uint64_t, uint64_t*, void* self) {
    Guarded(self, [](Collector& collector) { collector.BeforeLaunch(); });
    return 0;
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
  if (session_) listen(Tracing::kRccl);
  if (switch_) {
    sdk_.Check(sdk_.configure_external_correlation_id_request_service(
                   context, &abi::kRequestForKernelDispatch, 1, on_request, this),
               "set up tracing");
  }
  sdk_.Check(sdk_.start_context(context), "start tracing");
}

void Collector::BeforeLaunch() {
  if (finished_) return;
  try {
    switch_->BeginLaunch(rccl_calls_ > 0 ? CountingSwitch::Need::kOffUrgently
                                         : counting_->NeedOfCounting());
  } catch (const Error& error) {
    NoteOnlyTimed(error);
  }
}

void Collector::OnTrace(const abi::TracingRecord& record, uint64_t& kept) {
  switch (record.kind) {
    case Tracing::kHipRuntime:
      return calls_.OnCall(record, kept);
    case Tracing::kKernelDispatch:
      return OnDispatch(record);
    case Tracing::kMemoryCopy:
      return work_.OnCopy(record, calls_, kept);
    case Tracing::kMemoryAllocation:
      return OnAllocation(record);
    case Tracing::kCodeObject:
      return symbols_.OnCodeObject(record);
    case Tracing::kMarkerCore:
      return roctx_.OnCall(record);
    case Tracing::kMarkerControl:
      if (record.phase != Phase::kEnter) return;
      return tracer_.SetOpenByProgram(record.operation == abi::kProfilerResume);
    case Tracing::kRccl:
      const int change = record.phase == Phase::kEnter ? 1 : -1;
      rccl_depth += change;
      rccl_calls_ += change;
  }
}

void Collector::OnDispatch(const abi::TracingRecord& record) {
  const auto& dispatch = *static_cast<const abi::TracedDispatch*>(record.payload);
  const abi::DispatchInfo& info = dispatch.dispatch_info;
  if (record.operation == abi::kDispatchComplete) {
    // Even if that throws, the launch has ended.
    Guarded(this, [&](Collector&) { work_.Complete(dispatch); });
    if (switch_) switch_->OnCompletion(dispatch);
  } else if (record.operation == abi::kDispatchEnqueue && record.phase == Phase::kExit) {
    if (switch_) switch_->EndLaunch();
  } else if (record.operation == abi::kDispatchEnqueue && !finished_) {
    if (switch_) switch_->OnEnqueue(info, rccl_depth > 0);
    work_.Enqueue(info, record.correlation_id.internal, symbols_.Find(info.kernel_id).get(),
                  switch_ && switch_->IsOn(), rccl_depth > 0);
  }
}

void Collector::OnAllocation(const abi::TracingRecord& record) {
  const auto& block = *static_cast<const abi::MemoryAllocation*>(record.payload);
  if (record.phase != Phase::kExit || block.address == 0) return;
  const int64_t time_ns = sdk_.SteadyTime(block.end_timestamp);
  const std::lock_guard lock(memory_mutex_);
  if (record.operation == abi::kAllocate || record.operation == abi::kAllocateVirtual) {
    const std::optional<int32_t> gpu = gpus_.Use(block.agent_id);
    if (!gpu) calls_.AddPinned(block.address, block.allocation_size);
    const uint32_t track = memory_tracks_[block.address] =
        MemoryTrack(tracer_, gpu.value_or(0), gpu ? Memory::kDevice : Memory::kPinned);
    tracer_.Allocate(track, time_ns, block.address, block.allocation_size, CallSite(tracer_));
  } else if (const auto known = memory_tracks_.extract(block.address)) {
    calls_.RemovePinned(block.address);
    tracer_.Free(known.mapped(), time_ns, block.address);
  }
}

void Collector::NoteOnlyTimed(const Error& cause) {
  session_->recorder.AddNote("counters_unavailable",
                             Format("Launches were only timed, as {}.", cause.what()));
}

void Collector::Tick() {
  if (tracer_.IsRecording()) gpus_.SampleSensors();
  if (!session_) return;
  work_.Watch(switch_ && switch_->IsOn());
  session_->recorder.Flush();
  session_->code_keeper.Flush();
}

void Collector::Finish(Departure /*reason*/) {
  finished_ = true;
  work_.Finish();
  if (!session_) return;
  session_->code_keeper.Flush();
  session_->recorder.Finish();
}

void Collector::ReportProblem(std::string_view message) {
  if (session_) return tracer_.Status().ReportProblem(message);
  tracer_.AddNote("hip_not_traced", Format("Some HIP work may be missing: {}.", message));
}

}  // namespace ridge::collector::rocm
