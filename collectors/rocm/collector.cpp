#include "rocm/collector.hpp"

namespace ridge::collector::rocm {
namespace {

thread_local int rccl_depth = 0;

}  // namespace

template <typename Action>
void Collector::Guarded(void* self, Action action) {
  Collector& collector = *static_cast<Collector*>(self);
  try {
    action(collector);
  } catch (const std::exception& error) {
    collector.ReportProblem(error.what());
  }
}

Collector::Collector(Session& session, const char* sdk_file) : session_(session), sdk_(sdk_file) {
  try {
    if (!session.settings.plan.passes.empty()) SetUpCounting();
  } catch (const Error& error) {
    session.recorder.AddNote("counters_unavailable",
                             Format("Launches were only timed, as {}.", error.what()));
  }
  SetUpTracing();
}

// In a context of its own, so that it can stop while tracing goes on.
void Collector::SetUpCounting() {
  const auto on_dispatch = [](abi::CountedDispatch dispatch, abi::Id* config, uint64_t*,
                              void* self) {
    Guarded(self, [&](Collector& collector) {
      *config = collector.launches_.ConfigFor(dispatch.dispatch_info.dispatch_id);
    });
  };
  const auto on_records = [](abi::CountedDispatch dispatch, abi::CounterRecord* records,
                             size_t count, uint64_t, void* self) {
    Guarded(self, [&](Collector& collector) {
      collector.launches_.AddCounters(dispatch, {records, count});
    });
  };
  abi::Id context = 0;
  sdk_.Check(sdk_.create_context(&context), "make a context");
  sdk_.Check(sdk_.configure_callback_dispatch_counting_service(context, on_dispatch, this,
                                                               on_records, this),
             "set up counting");
  counting_.emplace(sdk_, context, session_.recorder);
}

void Collector::SetUpTracing() {
  const auto on_trace = [](abi::TracingRecord record, uint64_t*, void* self) {
    Guarded(self, [&](Collector& collector) { collector.OnTrace(record); });
  };
  // The request for a correlation id is the only callback before the SDK knows of a launch.
  const auto on_request = [](uint64_t, abi::Id, int, int32_t, uint64_t, uint64_t*, void* self) {
    Guarded(self, [](Collector& collector) { collector.BeforeLaunch(); });
    return 0;
  };
  abi::Id context = 0;
  sdk_.Check(sdk_.create_context(&context), "make a context");
  using abi::Tracing;
  for (const Tracing kind : {Tracing::kCodeObject, Tracing::kKernelDispatch, Tracing::kMarkerCore,
                             Tracing::kMarkerControl, Tracing::kRccl}) {
    sdk_.Check(sdk_.configure_callback_tracing_service(context, kind, nullptr, 0, on_trace, this),
               "set up tracing");
  }
  sdk_.Check(sdk_.configure_external_correlation_id_request_service(
                 context, &abi::kRequestForKernelDispatch, 1, on_request, this),
             "set up tracing");
  sdk_.Check(sdk_.start_context(context), "start tracing");
}

void Collector::BeforeLaunch() {
  if (!counting_ || finished_) return;
  try {
    counting_->BeginLaunch(rccl_calls_ > 0 ? CountingSwitch::Need::kOffUrgently
                                           : launches_.NeedOfCounting());
  } catch (const Error& error) {
    session_.recorder.AddNote("counters_unavailable",
                              Format("Launches were only timed, as {}.", error.what()));
  }
}

void Collector::OnTrace(const abi::TracingRecord& record) {
  switch (record.kind) {
    case abi::Tracing::kCodeObject:
      symbols_.OnCodeObject(record);
      break;
    case abi::Tracing::kKernelDispatch:
      OnDispatch(record);
      break;
    case abi::Tracing::kMarkerCore:
      roctx_.OnCall(record);
      break;
    case abi::Tracing::kMarkerControl:
      session_.tracer.SetOpenByProgram(record.operation == abi::kProfilerResume);
      break;
    case abi::Tracing::kRccl: {
      const int change = record.phase == abi::Phase::kEnter ? 1 : -1;
      rccl_depth += change;
      rccl_calls_ += change;
      break;
    }
    default:
      break;
  }
}

void Collector::OnDispatch(const abi::TracingRecord& record) {
  const auto& dispatch = *static_cast<const abi::TracedDispatch*>(record.payload);
  if (record.operation == abi::kDispatchComplete) {
    // Even if that throws, the launch has ended.
    Guarded(this, [&](Collector&) { launches_.Complete(dispatch); });
    if (counting_) counting_->OnCompletion(dispatch);
  } else if (record.operation == abi::kDispatchEnqueue && record.phase == abi::Phase::kExit) {
    if (counting_) counting_->EndLaunch();
  } else if (record.operation == abi::kDispatchEnqueue && !finished_) {
    if (counting_) counting_->OnEnqueue(dispatch.dispatch_info, rccl_depth > 0);
    launches_.Enqueue(dispatch.dispatch_info, counting_ && counting_->IsOn(), rccl_depth > 0);
  }
}

void Collector::Tick() {
  launches_.Watch(counting_ && counting_->IsOn());
  session_.recorder.Flush();
  session_.code_keeper.Flush();
}

void Collector::Finish(Departure /*reason*/) {
  finished_ = true;
  launches_.Finish();
  session_.code_keeper.Flush();
  session_.recorder.Finish();
}

}  // namespace ridge::collector::rocm
