#include "cuda/trace_guest.hpp"

#include <array>
#include <chrono>

#include <cupti_driver_cbid.h>

#include "base/error.hpp"
#include "cuda/api/device_facts.hpp"
#include "cuda/api/nvml.hpp"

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

TraceGuest::TraceGuest(Tracer& tracer)
    : tracer_(tracer),
      activities_(cupti_,
                  {.add = [this](const CUpti_Activity& activity) { work_.Add(activity); },
                   .count_dropped = [this](size_t count) { tracer_.CountDropped(count); },
                   .count_unreadable =
                       [this](size_t count) {
                         const record::Note note = UnreadableRecordsNote(count);
                         tracer_.AddNote(note.code, note.message);
                         tracer_.CountDropped(count);
                       },
                   .report_problem = [this](std::string_view text) { ReportProblem(text); }}) {
  try {
    Start();
  } catch (const Error& error) {
    ReportProblem(error.what());  // Callbacks may already come, so it must live on.
  }
}

void TraceGuest::Start() {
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
}

void TraceGuest::OnCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void* data) {
  TraceGuest& guest = *static_cast<TraceGuest*>(self);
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

void TraceGuest::OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (has_finished_) return;
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    activities_.Flush();
    return;
  }
  uint32_t number = 0;
  cupti_.Check(cupti_.cuptiGetDeviceId(data.context, &number), "name a context's GPU");
  const auto gpu = static_cast<CUdevice>(number);
  tracer_.AddDevice(DescribeDevice(driver_, gpu));
  const std::lock_guard lock(gpus_mutex_);
  pci_addresses_[gpu] = PciAddressOf(driver_, gpu);
}

void TraceGuest::OnCall(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const CUpti_CallbackData& data) {
  const bool starts = id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart;
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API && data.callbackSite == CUPTI_API_ENTER &&
      (starts || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop)) {
    tracer_.SetOpenByProgram(starts);
    UpdateRecording();
  }
  // A forked child has the callbacks, but a tracer of its own.
  if (Tracer::Get() == &tracer_) calls_.OnCall(domain, id, data, is_recording_);
}

void TraceGuest::UpdateRecording() {
  const std::lock_guard lock(recording_mutex_);
  const bool is_wanted = !has_finished_ && tracer_.IsRecording();
  if (is_recording_.exchange(is_wanted) == is_wanted) return;
  for (const CUpti_ActivityKind kind : kWork) {
    cupti_.Check(is_wanted ? cupti_.cuptiActivityEnable(kind) : cupti_.cuptiActivityDisable(kind),
                 "switch tracing");
  }
}

void TraceGuest::SampleSensors() {
  std::unique_lock lock(gpus_mutex_);
  const std::map<int32_t, std::string> gpus = pci_addresses_;
  lock.unlock();
  for (const auto& [gpu, address] : gpus) {
    if (!sensors_.contains(gpu)) sensors_[gpu] = SensorsOf(address);
    sensors_[gpu].Sample(tracer_, gpu);
  }
}

void TraceGuest::Tick() {
  UpdateRecording();
  activities_.Flush();
  if (is_recording_) SampleSensors();
}

void TraceGuest::Finish(Departure reason) {
  has_finished_ = true;
  activities_.FlushAll([this] { return activities_.HasBuffersOut(); });
  if (reason != Departure::kOtherProfiler) return;
  UpdateRecording();
  cupti_.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_MEMORY2);
  cupti_.cuptiUnsubscribe(subscriber_);
  serves_other_profiler = true;
  tracer_.AddNote("other_profiler", kOtherProfilerMessage);
}

void TraceGuest::ReportProblem(std::string_view message) {
  tracer_.AddNote("cuda_not_traced", Format("Some CUDA work may be missing: {}.", message));
}

}  // namespace ridge::collector::cuda
