#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/guest.hpp"
#include "core/sensors.hpp"
#include "core/tracer.hpp"
#include "cuda/activity/activity_stream.hpp"
#include "cuda/activity/call_trace.hpp"
#include "cuda/activity/work_trace.hpp"
#include "cuda/api/api.hpp"
#include "cuda/profiler.hpp"

namespace ridge::collector::cuda {

// CUPTI's one client in a process. It feeds the stream, which never waits for the GPU and changes
// no launch. For a profile it also has a Profiler, which may do both.
class CudaGuest final : public Guest {
 public:
  // Throws Error.
  explicit CudaGuest(Tracer& tracer);

  void Tick() override;
  void Finish(Departure reason) override;
  void ReportProblem(std::string_view message) override;

 private:
  void Start();
  static void CUPTIAPI OnCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                  const void* data);
  void OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data);
  void OnCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data);
  // Has CUPTI record the GPU's work only while that may be wanted.
  void UpdateRecording();
  void SampleSensors();

  Tracer& tracer_;
  const Driver driver_ = Driver::Load();
  const Cupti cupti_ = Cupti::Load({tracer_.Settings().vendor_library});
  CUpti_SubscriberHandle subscriber_ = cupti_.Subscribe(OnCallback, this);
  const std::unique_ptr<Profiler> profiler_ =
      tracer_.Settings().profiles ? std::make_unique<Profiler>(tracer_, driver_, cupti_) : nullptr;
  CallTrace calls_{tracer_, profiler_ ? &profiler_->GetRecorder() : nullptr};
  GraphSites graphs_{tracer_, cupti_};
  WorkTrace work_{tracer_, calls_, graphs_, profiler_ ? &profiler_->Launches() : nullptr};
  ActivityStream activities_{cupti_, tracer_, *this, work_};

  std::mutex recording_mutex_;
  bool is_recording_ = false;
  std::atomic<bool> has_finished_ = false;

  std::mutex gpus_mutex_;
  std::set<CUdevice> gpus_;  // Those in use.
  std::map<CUdevice, GpuSensors> sensors_;
};

}  // namespace ridge::collector::cuda
