#include "cuda/guest.hpp"

#include <array>
#include <chrono>
#include <utility>

#include <cupti_driver_cbid.h>

#include "base/error.hpp"
#include "core/sites/call_site.hpp"
#include "cuda/api/device_facts.hpp"

namespace ridge::collector::cuda {
namespace {

constexpr std::array kWork = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                              CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI cannot be told to forget a clock, and the next profiler expects its default one.
std::atomic<bool> serves_other_profiler = false;

uint64_t CUPTIAPI Timestamp() {
  if (!serves_other_profiler) return Tracer::Now();
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

CudaGuest::CudaGuest(Tracer& tracer) : tracer_(tracer) {
  try {
    Start();
  } catch (const Error& error) {
    ReportProblem(error.what());  // Callbacks may already come, so it must live on.
  }
}

void CudaGuest::Start() {
  calls_.Listen(cupti_, subscriber_);
  graphs_.Listen(subscriber_);
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
    cupti_.Listen(subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  for (const CUpti_CallbackId id :
       {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop}) {
    cupti_.Listen(subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  cupti_.Check(cupti_.cuptiActivityRegisterTimestampCallback(Timestamp), "use Ridge's clock");
  cupti_.Check(cupti_.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2), "trace allocations");
  UpdateRecording();
  if (profiler_) profiler_->Start(subscriber_);
}

void CudaGuest::OnCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                           const void* data) {
  CudaGuest& guest = *static_cast<CudaGuest*>(self);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      guest.OnResource(id, *static_cast<const CUpti_ResourceData*>(data));
    } else {
      guest.OnCall(domain, id, *static_cast<const CUpti_CallbackData*>(data));
    }
  } catch (const std::exception& error) {
    guest.ReportProblem(error.what());
  }
}

void CudaGuest::OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (has_finished_ || graphs_.OnResource(id, data)) return;
  const OwnCalls own;
  if (profiler_) profiler_->OnResource(id, data);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) activities_.Flush();
  if (id != CUPTI_CBID_RESOURCE_CONTEXT_CREATED) return;
  uint32_t number = 0;
  cupti_.Check(cupti_.cuptiGetDeviceId(data.context, &number), "name a context's GPU");
  const auto gpu = static_cast<CUdevice>(number);
  // A profile has only the GPUs on which kernels run.
  if (!profiler_) tracer_.AddDevice(DescribeDevice(driver_, gpu));
  const std::lock_guard lock(gpus_mutex_);
  gpus_.insert(gpu);
}

// A call's slice encloses what the profiler does about it, whose own calls are thus left out.
void CudaGuest::OnCall(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const CUpti_CallbackData& data) {
  if (Tracer::Get() != &tracer_) return;  // A forked child has the callbacks, but no GPU.
  const bool is_drivers = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  const bool is_entry = data.callbackSite == CUPTI_API_ENTER;
  const bool starts = id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart;
  if (is_drivers && is_entry && (starts || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop)) {
    tracer_.SetOpenByProgram(starts);
    UpdateRecording();
  }
  if (is_entry) calls_.OnEntry(domain, id, data);
  try {
    if (is_drivers && profiler_) profiler_->OnCall(id, data);
  } catch (const std::exception& error) {
    ReportProblem(error.what());
  }
  if (!is_entry) calls_.OnExit(domain, id, data.correlationId);
}

// A profile switches the kernels of each context at their launch. It leaves the rest on, since
// nothing can be switched on during PC sampling.
void CudaGuest::UpdateRecording() {
  const std::lock_guard lock(recording_mutex_);
  const bool is_wanted = !has_finished_ && (profiler_ || tracer_.IsRecording());
  if (std::exchange(is_recording_, is_wanted) == is_wanted) return;
  for (const CUpti_ActivityKind kind : kWork) {
    cupti_.Check(is_wanted ? cupti_.cuptiActivityEnable(kind) : cupti_.cuptiActivityDisable(kind),
                 "switch tracing");
  }
}

void CudaGuest::SampleSensors() {
  std::unique_lock lock(gpus_mutex_);
  const std::set<CUdevice> gpus = gpus_;
  lock.unlock();
  for (const CUdevice gpu : gpus) {
    if (!sensors_.contains(gpu)) sensors_[gpu] = SensorsOf(driver_, gpu);
    sensors_[gpu].Sample(tracer_, gpu);
  }
}

void CudaGuest::Tick() {
  const OwnCalls own;
  UpdateRecording();
  activities_.Flush();
  if (profiler_) profiler_->Tick();
  if (tracer_.IsRecording()) SampleSensors();
}

void CudaGuest::Finish(Departure reason) {
  const OwnCalls own;
  has_finished_ = true;
  if (profiler_) profiler_->StopCounting(reason);
  activities_.FlushAll([this] {
    return profiler_ ? profiler_->Launches().ExpectsMore() : activities_.HasBuffersOut();
  });
  if (reason == Departure::kOtherProfiler) {
    UpdateRecording();
    cupti_.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_MEMORY2);
    cupti_.cuptiUnsubscribe(subscriber_);
    serves_other_profiler = true;
    StopCallSites();
    const auto note = [](auto& taker) {
      taker.AddNote("other_profiler",
                    "The program started a profiler of its own, such as torch.profiler. Only one "
                    "can work at a time, so Ridge recorded nothing of the GPU from then on.");
    };
    profiler_ ? note(profiler_->GetRecorder()) : note(tracer_);
  }
  if (profiler_) profiler_->Finish();
}

void CudaGuest::ReportProblem(std::string_view message) {
  if (profiler_) return tracer_.Status().ReportProblem(message);
  tracer_.AddNote("cuda_not_traced", Format("Some CUDA work may be missing: {}.", message));
}

}  // namespace ridge::collector::cuda
