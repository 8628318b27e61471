#include "cuda/collector.hpp"

#include <optional>
#include <utility>

#include "cuda/api/device_facts.hpp"

namespace ridge::collector::cuda {
namespace {

// What a launch's entry leaves for its exit.
struct Begun {
  const void* call;
  Context* context;
  Context::Treatment treatment;
};
thread_local std::optional<Begun> begun_launch;

// In the word that CUPTI keeps for a call from its entry to its exit.
constexpr uint64_t kIsWaitingCall = 1;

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
    : kinds_(cupti),
      subscriber_(cupti.Subscribe(OnCallback, this)),
      services_(session, driver, cupti, on_cupti_loaded) {
  for (const CUpti_CallbackId id : kinds_.Watched()) {
    cupti.Listen(subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED,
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
      return;
    }
    const auto& facts = *static_cast<const CUpti_CallbackData*>(data);
    const DriverCall call{collector.kinds_[id], id, facts.functionParams};
    facts.callbackSite == CUPTI_API_EXIT ? collector.OnExit(call, facts)
                                         : collector.OnEntry(call, facts);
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
  } else if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
    // CUPTI has just started a thread, which took the name of the program's.
    AdoptOnlyNewThread(threads_at_start_);
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    if (++services_.contexts > 1) NoteSharing("the program uses several GPUs or contexts");
  } else {
    --services_.contexts;
    std::unique_lock lock(places_mutex_);
    auto entry = places_.extract(data.context);
    if (!entry) return;
    Place& place = *destroyed_.emplace_back(std::move(entry.mapped()));
    lock.unlock();
    place.context.Finish(Context::Ending::kContextDestroyed);
    services_.trace.Flush();
  }
}

void Collector::OnEntry(const DriverCall& call, const CUpti_CallbackData& data) {
  *data.correlationData = 0;
  switch (call.kind) {
    case CallKind::kLegacyLaunch:
      BeginWaitingCall(Waiting::kPerhaps, data);
      [[fallthrough]];
    case CallKind::kKernelLaunch:
    case CallKind::kGraphLaunch:
      if (data.context && !finished_) BeginLaunch(call, data);
      break;
    case CallKind::kTransfer:
      ++services_.transfers_begun;
      // A copy between two contexts may be ordered behind the work of both.
      if (services_.contexts > 1) BeginWaitingCall(Waiting::kPerhaps, data);
      break;
    case CallKind::kEventWait:  // An event of this context waits only for what is known already.
      if (services_.is_shared) BeginWaitingCall(Waiting::kPerhaps, data);
      break;
    case CallKind::kHostFunction:
      BeginWaitingCall(Waiting::kPerhaps, data);
      break;
    case CallKind::kValueWait:
      BeginWaitingCall(Waiting::kLikely, data);
      break;
    case CallKind::kUnlistedGraph:
      for (Place* place : Places()) place->graphs.DistrustAll();
      [[fallthrough]];
    case CallKind::kUnlisted:
      NoteSharing(Format("the program called {}, which is not known to be safe", call.name));
      BeginWaitingCall(Waiting::kPerhaps, data);
      break;
    case CallKind::kCaptureBegin:
      ++services_.captures;
      for (Place* place : Places()) place->context.Interrupt(Waiting::kNo);
      break;
    case CallKind::kGraphChange:
      for (Place* place : Places()) place->graphs.Distrust(ExecutableOf(call));
      break;
    case CallKind::kGraphDestroy:
      for (Place* place : Places()) place->graphs.Forget(ExecutableOf(call));
      break;
    case CallKind::kUserObject:
      services_.has_user_objects = true;
      break;
    case CallKind::kHostMemory:
    case CallKind::kMemoryCreate:
    case CallKind::kMemoryAccess:
    case CallKind::kPoolCreate:
      NoteMemory(call);
      break;
    case CallKind::kProfilerStart:
    case CallKind::kProfilerStop:
      services_.session.tracer.SetOpenByProgram(call.kind == CallKind::kProfilerStart);
      break;
    default:
      break;
  }
}

void Collector::BeginLaunch(const DriverCall& call, const CUpti_CallbackData& data) {
  Place& place = PlaceOf(data.context);
  std::optional<Context::Treatment> treatment;
  if (call.kind == CallKind::kKernelLaunch) {
    const std::optional<KernelCall> kernel = KernelCallOf(call);
    if (!kernel || IsBeingCaptured(kernel->config.hStream)) return;
    if (IsOfOtherContext(kernel->config.hStream, data.context))
      BeginWaitingCall(Waiting::kPerhaps, data);
    treatment = place.context.BeginKernel(*kernel, data.correlationId);
  } else if (call.kind == CallKind::kGraphLaunch) {
    const GraphLaunch launch = GraphLaunchOf(call);
    if (IsBeingCaptured(launch.stream)) return;
    for (Place* owner : Places()) {
      owner->graphs.KeepOrder(launch.executable, launch.stream);
      if (owner != &place) owner->graphs.Distrust(launch.executable);
    }
    treatment = place.graphs.Begin(launch.executable, launch.stream, data.correlationId);
  } else {
    treatment = place.context.BeginGraph(nullptr, data.correlationId);
  }
  if (treatment) begun_launch = {data.functionParams, &place.context, *treatment};
}

// Its stream may be of any context.
void Collector::BeginWaitingCall(Waiting waiting, const CUpti_CallbackData& data) {
  *data.correlationData = kIsWaitingCall;
  ++services_.waiting_calls;
  for (Place* place : Places()) place->context.Interrupt(waiting);
}

void Collector::NoteMemory(const DriverCall& call) {
  ReplayGuard& guard = services_.session.replay_guard;
  if (call.kind == CallKind::kHostMemory) {
    guard.NoteHostMemory();
  } else {
    for (const CUmemLocation& location : LocationsOf(call)) {
      location.type == CU_MEM_LOCATION_TYPE_DEVICE
          ? guard.NoteMemoryOf(location.id)
          : guard.Forbid(Format("memory from {} is not known to be restored", call.name));
    }
  }
  // One that was allowed a moment ago may not have begun yet.
  for (Place* place : Places()) place->context.AwaitReplay();
}

void Collector::NoteSharing(std::string reason) {
  services_.is_shared = true;
  services_.session.replay_guard.Forbid(std::move(reason));
}

void Collector::OnExit(const DriverCall& call, const CUpti_CallbackData& data) {
  if (*data.correlationData == kIsWaitingCall) --services_.waiting_calls;
  if (begun_launch && begun_launch->call == data.functionParams) {
    const Begun begun = *std::exchange(begun_launch, std::nullopt);
    begun.context->EndLaunch(begun.treatment, data.correlationId, Succeeded(data));
    return;
  }
  const CallKind kind = call.kind;
  if (kind == CallKind::kTransfer) ++services_.transfers_queued;
  if (kind == CallKind::kCaptureBegin && !Succeeded(data)) --services_.captures;
  if (kind == CallKind::kCaptureEnd && EndedCapture(data)) --services_.captures;
  if ((kind == CallKind::kGraphInstantiate || kind == CallKind::kGraphUpdate) && Succeeded(data) &&
      !finished_) {
    FollowGraph(call, data.context);
  }
}

void Collector::FollowGraph(const DriverCall& call, CUcontext current) {
  const auto [executable, graph] = GraphsOf(call);
  Place* const here = current ? &PlaceOf(current) : nullptr;
  for (Place* place : Places()) {
    if (place != here) {
      place->graphs.Distrust(executable);
    } else if (call.kind == CallKind::kGraphUpdate) {
      place->graphs.Relearn(executable, graph);
    } else {
      place->graphs.Learn(executable, graph);
    }
  }
}

// A kernel runs in its stream's context.
bool Collector::IsOfOtherContext(CUstream stream, CUcontext current) const {
  if (!services_.is_shared) return false;
  CUcontext owner = nullptr;
  return services_.driver.cuStreamGetCtx(stream, &owner) != CUDA_SUCCESS || owner != current;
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
