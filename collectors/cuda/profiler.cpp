#include "cuda/profiler.hpp"

#include <optional>
#include <utility>

#include "core/background.hpp"
#include "cuda/api/device_facts.hpp"

namespace ridge::collector::cuda {
namespace {

// What a launch's entry leaves for its exit.
struct Begun {
  const void* call;
  Context* context;
  Context::Treatment treatment;
  int64_t begin_ns;
};
thread_local std::optional<Begun> begun_launch;
thread_local uint32_t graph_correlation = 0;  // The nodes of a split graph have it too.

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

void Profiler::Start(CUpti_SubscriberHandle subscriber) {
  for (CUpti_CallbackId id = 0; id < kMostApiFunctions; ++id) {
    if (kinds_[id].kind != CallKind::kHarmless)
      services_.cupti.Listen(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    services_.cupti.Listen(subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  // Unpacking each module for this takes over 100 MiB in PyTorch.
  if (services_.session.settings.RunsLaunchesAlone() ||
      !services_.session.settings.code_folder.empty())
    services_.cupti.Listen(subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  if (!services_.session.tracer.IsOpen()) return;
  warm_up_ = InBackground([this] { WarmUp(); });
  // No exit handler may run while CUPTI is loading, and a thread's objects are destroyed before
  // any.
  thread_local const struct Joiner {
    std::shared_future<void>& warm_up;
    ~Joiner() {
      if (IsGuestHere()) warm_up.wait();
    }
  } joiner{warm_up_};
}

void Profiler::OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  const int64_t begin_ns = Tracer::Now();
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    if (!module.pCubin) return;
    const std::string_view cubin(module.pCubin, module.cubinSize);
    services_.code.AddModule(cubin);
    if (services_.session.settings.sampling_cycles > 0) services_.sample_sites.AddModule(cubin);
  } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    ++services_.unloaded_modules;
  } else if (id == CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING) {
    ++services_.destroyed_streams;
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
  }
  services_.holdups.AddIfLong(begin_ns);
}

void Profiler::OnCall(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  const DriverCall call{kinds_[id], id, data.functionParams};
  if (call.kind == CallKind::kHarmless) return;
  if (data.callbackSite == CUPTI_API_EXIT) return OnExit(call, data);
  const int64_t begin_ns = Tracer::Now();
  OnEntry(call, data, begin_ns);
  services_.holdups.AddIfLong(begin_ns);
}

void Profiler::OnEntry(const DriverCall& call, const CUpti_CallbackData& data, int64_t begin_ns) {
  *data.correlationData = 0;
  switch (call.kind) {
    case CallKind::kLegacyLaunch:
      BeginWaitingCall(Waiting::kPerhaps, data);
      [[fallthrough]];
    case CallKind::kKernelLaunch:
    case CallKind::kGraphLaunch:
      if (data.context && !finished_) BeginLaunch(call, data, begin_ns);
      break;
    case CallKind::kTransfer:
      ++services_.transfers_begun;
      if (services_.session.tracer.IsOpen()) {
        for (Place* place : Places()) place->context.NoteWork();
      }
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
    default:
      break;
  }
}

void Profiler::BeginLaunch(const DriverCall& call, const CUpti_CallbackData& data,
                           int64_t begin_ns) {
  Place& place = PlaceOf(data.context);
  std::optional<Context::Treatment> treatment;
  if (call.kind == CallKind::kKernelLaunch) {
    const std::optional<KernelCall> kernel = KernelCallOf(call);
    if (!kernel || IsBeingCaptured(kernel->config.hStream)) return;
    if (IsOfOtherContext(kernel->config.hStream, data.context))
      BeginWaitingCall(Waiting::kPerhaps, data);
    treatment = place.context.BeginKernel(*kernel, data.correlationId,
                                          data.correlationId == graph_correlation);
  } else if (call.kind == CallKind::kGraphLaunch) {
    const GraphLaunch launch = GraphLaunchOf(call);
    if (IsBeingCaptured(launch.stream)) return;
    for (Place* owner : Places()) {
      owner->graphs.KeepOrder(launch.executable, launch.stream);
      if (owner != &place) owner->graphs.Distrust(launch.executable);
    }
    graph_correlation = data.correlationId;
    treatment = place.graphs.Begin(launch.executable, launch.stream, data.correlationId);
  } else {
    treatment = place.context.BeginGraph(nullptr, data.correlationId);
  }
  if (treatment) begun_launch = {data.functionParams, &place.context, *treatment, begin_ns};
}

// Its stream may be of any context.
void Profiler::BeginWaitingCall(Waiting waiting, const CUpti_CallbackData& data) {
  *data.correlationData = kIsWaitingCall;
  ++services_.waiting_calls;
  for (Place* place : Places()) place->context.Interrupt(waiting);
}

void Profiler::NoteMemory(const DriverCall& call) {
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

void Profiler::NoteSharing(std::string reason) {
  services_.is_shared = true;
  services_.session.replay_guard.Forbid(std::move(reason));
}

void Profiler::OnExit(const DriverCall& call, const CUpti_CallbackData& data) {
  if (*data.correlationData == kIsWaitingCall) --services_.waiting_calls;
  if (begun_launch && begun_launch->call == data.functionParams) {
    const Begun begun = *std::exchange(begun_launch, std::nullopt);
    begun.context->EndLaunch(begun.treatment, data.correlationId, Succeeded(data));
    if (begun.treatment != Context::Treatment::kTraced)
      services_.holdups.AddSerialised(begun.begin_ns);
    return;
  }
  const CallKind kind = call.kind;
  if (kind == CallKind::kTransfer) ++services_.transfers_queued;
  if (kind == CallKind::kCaptureBegin && !Succeeded(data)) --services_.captures;
  if (kind == CallKind::kCaptureEnd && EndedCapture(data)) --services_.captures;
  if ((kind == CallKind::kGraphInstantiate || kind == CallKind::kGraphUpdate) && Succeeded(data) &&
      !finished_) {
    const int64_t begin_ns = Tracer::Now();
    FollowGraph(call, data.context);
    services_.holdups.AddIfLong(begin_ns);
  }
}

void Profiler::FollowGraph(const DriverCall& call, CUcontext current) {
  const auto [executable, graph] = GraphsOf(call);
  Place* const here = current ? &PlaceOf(current) : nullptr;
  for (Place* place : Places()) {
    if (place != here) {
      place->graphs.Distrust(executable);
    } else {
      place->graphs.Learn(executable, graph, call.kind == CallKind::kGraphUpdate);
    }
  }
}

// A kernel runs in its stream's context.
bool Profiler::IsOfOtherContext(CUstream stream, CUcontext current) const {
  if (!services_.is_shared) return false;
  CUcontext owner = nullptr;
  return services_.driver.cuStreamGetCtx(stream, &owner) != CUDA_SUCCESS || owner != current;
}

bool Profiler::IsBeingCaptured(CUstream stream) const {
  if (services_.captures == 0) return false;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return services_.driver.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Profiler::Place& Profiler::PlaceOf(CUcontext handle) {
  const std::lock_guard lock(places_mutex_);
  if (const auto known = places_.find(handle); known != places_.end()) return *known->second;
  return *places_.emplace(handle, std::make_unique<Place>(services_, handle)).first->second;
}

std::vector<Profiler::Place*> Profiler::Places() {
  const std::lock_guard lock(places_mutex_);
  std::vector<Place*> places;
  places.reserve(places_.size());
  for (const auto& [handle, place] : places_) places.push_back(place.get());
  return places;
}

void Profiler::WarmUp() {
  const OwnCalls own;
  const record::Settings& settings = services_.session.settings;
  const std::string chip(TypicalChipOf(settings.arch));
  if (chip.empty() || settings.plan.passes.empty()) return;
  try {
    MetricHost& host = services_.HostFor(chip);
    host.Config(settings.plan.passes.size());
    if (settings.plan.focus_passes > 0) host.Config(settings.plan.focus_passes);
  } catch (const std::exception&) {
    // The first counted launch meets the same error, and reports it.
  }
}

void Profiler::Tick() {
  services_.holdups.Flush();
  services_.session.recorder.Flush();
  services_.session.code_keeper.Flush();
  for (Place* place : Places()) place->context.Tidy();
}

void Profiler::StopCounting(Departure reason) {
  const int64_t begin_ns = Tracer::Now();
  if (warm_up_.valid()) warm_up_.wait();
  finished_ = true;
  for (Place* place : Places()) {
    place->context.Finish(reason == Departure::kOtherProfiler ? Context::Ending::kOtherProfiler
                                                              : Context::Ending::kProcessExits);
  }
  services_.holdups.AddIfLong(begin_ns);
}

void Profiler::Finish() {
  services_.holdups.Flush();
  services_.session.code_keeper.Flush();
  services_.session.recorder.Finish();
}

}  // namespace ridge::collector::cuda
