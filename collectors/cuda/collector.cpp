#include "cuda/collector.hpp"

#include <optional>
#include <utility>

#include "cuda/device_facts.hpp"
#include "cuda/driver_calls.hpp"

namespace ridge::collector::cuda {
namespace {

// What a launch's entry leaves for its exit.
struct Begun {
  const void* call;
  Context* context;
  Context::Treatment treatment;
};
thread_local std::optional<Begun> begun_launch;

CUresult ResultOf(const CUpti_CallbackData& data) {
  return *static_cast<const CUresult*>(data.functionReturnValue);
}

bool Succeeded(const CUpti_CallbackData& data) { return ResultOf(data) == CUDA_SUCCESS; }

// A capture that went wrong also ends, with an error.
bool EndedCapture(const CUpti_CallbackData& data) {
  return Succeeded(data) || ResultOf(data) == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
         ResultOf(data) == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

}  // namespace

Collector::Collector(Session& session, const Driver& driver, const Cupti& cupti,
                     void (*on_cupti_loaded)())
    : subscriber_(cupti.Subscribe(OnCallback, this)),
      services_(session, driver, cupti, on_cupti_loaded) {
  for (const CUpti_CallbackId id : WatchedCalls()) {
    cupti.Listen(subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    cupti.Listen(subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

void Collector::OnCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                           const void* data) {
  Collector& collector = *static_cast<Collector*>(self);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      collector.OnResource(id, *static_cast<const CUpti_ResourceData*>(data));
    } else if (const auto& call = *static_cast<const CUpti_CallbackData*>(data);
               call.callbackSite == CUPTI_API_EXIT) {
      collector.OnExit(id, call);
    } else {
      collector.OnEntry(id, call);
    }
  } catch (const std::exception& error) {
    collector.services_.session.status->ReportProblem(error.what());
  }
}

void Collector::OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (finished_) return;
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    if (!module.pCubin) return;
    const std::string_view cubin(module.pCubin, module.cubinSize);
    services_.code.AddModule(cubin);
    if (services_.session.settings.sampling_cycles > 0) services_.sample_sites.AddModule(cubin);
  } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    ++services_.unloaded_modules;
  } else {
    std::unique_lock lock(places_mutex_);
    auto entry = places_.extract(data.context);
    if (!entry) return;
    Place& place = *destroyed_.emplace_back(std::move(entry.mapped()));
    lock.unlock();
    place.context.Finish(Context::Ending::kContextDestroyed);
    services_.trace.Flush();
  }
}

void Collector::OnEntry(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  switch (const CallKind kind = KindOf(id)) {
    case CallKind::kKernelLaunch:
    case CallKind::kGraphLaunch:
    case CallKind::kLegacyLaunch:
      if (data.context && !finished_) BeginLaunch(id, data);
      break;
    case CallKind::kCaptureBegin:
      ++services_.captures;
      for (Place* place : Places()) place->context.Interrupt();
      break;
    case CallKind::kGraphChange:
      for (Place* place : Places()) place->graphs.Forget(ChangedGraphOf(data.functionParams));
      break;
    case CallKind::kProfilerStart:
    case CallKind::kProfilerStop:
      services_.session.selector.SetOpenByProgram(kind == CallKind::kProfilerStart);
      break;
    case CallKind::kMemorySharing:
      services_.session.replay_guard.NoteSharing();
      break;
    case CallKind::kHostAllocation:
      services_.session.replay_guard.NoteHostMemory(AllocatedBytesOf(data.functionParams));
      break;
    default:
      break;
  }
}

void Collector::BeginLaunch(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  Place& place = PlaceOf(data.context);
  std::optional<Context::Treatment> treatment;
  if (KindOf(id) == CallKind::kKernelLaunch) {
    const std::optional<KernelCall> call = KernelCallOf(id, data.functionParams);
    if (!call || IsBeingCaptured(call->config.hStream)) return;
    treatment = place.context.BeginKernel(*call, data.correlationId);
  } else if (KindOf(id) == CallKind::kGraphLaunch) {
    const GraphLaunch launch = GraphLaunchOf(id, data.functionParams);
    if (IsBeingCaptured(launch.stream)) return;
    treatment = place.graphs.Begin(launch.executable, launch.stream, data.correlationId);
  } else {
    treatment = place.context.BeginGraph(nullptr, data.correlationId);
  }
  if (treatment) begun_launch = {data.functionParams, &place.context, *treatment};
}

void Collector::OnExit(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  if (begun_launch && begun_launch->call == data.functionParams) {
    const Begun begun = *std::exchange(begun_launch, std::nullopt);
    begun.context->EndLaunch(begun.treatment, data.correlationId, Succeeded(data));
    return;
  }
  const CallKind kind = KindOf(id);
  if (kind == CallKind::kCaptureBegin && !Succeeded(data)) --services_.captures;
  if (kind == CallKind::kCaptureEnd && EndedCapture(data)) --services_.captures;
  if ((kind == CallKind::kGraphInstantiate || kind == CallKind::kGraphUpdate) && Succeeded(data) &&
      data.context && !finished_) {
    const auto [executable, graph] = GraphsOf(id, data.functionParams);
    PlaceOf(data.context).graphs.Learn(executable, graph);
  }
}

bool Collector::IsBeingCaptured(CUstream stream) const {
  if (services_.captures == 0) return false;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return services_.driver.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Collector::Place& Collector::PlaceOf(CUcontext handle) {
  const std::lock_guard lock(places_mutex_);
  if (const auto known = places_.find(handle); known != places_.end()) return *known->second;
  return *places_.emplace(handle, std::make_unique<Place>(services_, handle)).first->second;
}

std::vector<Collector::Place*> Collector::Places() {
  const std::lock_guard lock(places_mutex_);
  std::vector<Place*> places;
  places.reserve(places_.size());
  for (const auto& [handle, place] : places_) places.push_back(place.get());
  return places;
}

void Collector::WarmUp() {
  const record::Settings& settings = services_.session.settings;
  const std::string chip(TypicalChipOf(settings.arch));
  if (chip.empty() || settings.plan.passes.empty()) return;
  try {
    services_.HostFor(chip).Config(settings.plan.passes.size());
  } catch (const std::exception&) {
    // The first counted launch meets the same error, and reports it.
  }
}

void Collector::Tick() {
  services_.trace.Flush();
  services_.session.recorder.Flush();
  services_.session.code_keeper.Flush();
  for (Place* place : Places()) place->context.Tidy();
}

void Collector::Finish(Context::Ending ending) {
  finished_ = true;
  for (Place* place : Places()) place->context.Finish(ending);
  services_.trace.FlushAll();
  if (ending == Context::Ending::kOtherProfiler) {
    services_.trace.Stop();
    services_.cupti.cuptiUnsubscribe(subscriber_);
    services_.session.recorder.AddNote("other_profiler", kOtherProfilerMessage);
  }
  services_.session.code_keeper.Flush();
  services_.session.recorder.Finish();
}

}  // namespace ridge::collector::cuda
