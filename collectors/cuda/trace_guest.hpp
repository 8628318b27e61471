#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "core/guest.hpp"
#include "core/sensors.hpp"
#include "core/tracer.hpp"
#include "cuda/activity/activity_stream.hpp"
#include "cuda/activity/call_trace.hpp"
#include "cuda/activity/work_trace.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Feeds `ridge trace` from one process. It never waits for the GPU, and changes no launch.
class TraceGuest final : public Guest {
 public:
  // Throws Error.
  explicit TraceGuest(Tracer& tracer);

  void Tick() override;
  void Finish(Departure reason) override;
  void ReportProblem(std::string_view message) override;

 private:
  void Start();
  static void CUPTIAPI OnCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                  const void* data);
  void OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data);
  void OnCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data);
  // Has CUPTI record the GPU's work only while that is wanted.
  void UpdateRecording();
  void SampleSensors();

  Tracer& tracer_;
  const Driver driver_ = Driver::Load();
  const Cupti cupti_ = Cupti::Load({tracer_.Settings().vendor_library});
  CUpti_SubscriberHandle subscriber_ = cupti_.Subscribe(OnCallback, this);
  ActivityStream activities_;
  CallTrace calls_{cupti_, subscriber_, tracer_};
  WorkTrace work_{tracer_, calls_};

  std::mutex recording_mutex_;
  std::atomic<bool> is_recording_ = false;
  std::atomic<bool> has_finished_ = false;

  std::mutex gpus_mutex_;
  std::map<int32_t, std::string> pci_addresses_;  // Of the GPUs in use.
  std::map<int32_t, GpuSensors> sensors_;
};

}  // namespace ridge::collector::cuda
