#include "vulkan/collector.hpp"

#include <cstdlib>

#include <unistd.h>

#include "record/session.hpp"
#include "vulkan/standalone.hpp"

namespace ridge::collector::vulkan {
namespace {

std::unique_ptr<Sink> MakeSink() {
  Tracer* tracer = std::getenv(record::kSessionVariable) ? Tracer::Get() : StartStandalone();
  try {
    if (tracer) return std::make_unique<Sink>(*tracer);
  } catch (const std::exception& error) {
    tracer->Status().ReportProblem(Format("cannot record process {}: {}", getpid(), error.what()));
  }
  return std::make_unique<Sink>();
}

}  // namespace

Collector& Collector::Here() {
  static std::mutex making;
  static Collector* latest = nullptr;
  const std::lock_guard lock(making);
  if (!IsGuestHere()) {
    latest = new Collector(MakeSink());
    Host(*latest);
  }
  return *latest;
}

void Collector::Watch(Device& device) {
  const std::lock_guard lock(mutex_);
  devices_.insert(&device);
  // Anew each time, so that it runs before the handlers of a driver that has just been loaded.
  std::atexit([] { FinishGuest(Departure::kProcessExits); });
}

bool Collector::Release(Device& device) {
  if (!IsGuestHere()) return false;
  Collector& self = Here();
  if (const std::lock_guard lock(self.mutex_); self.devices_.erase(&device) == 0) return false;
  // The program has waited for its own work, but knows nothing of the layer's.
  device.api.DeviceWaitIdle(device.api.handle);
  device.sink.Guard([&] {
    device.submissions.Finish();
    device.memory.FreeAll();
    device.sink.Flush();
  });
  return true;
}

void Collector::Tick() {
  const std::lock_guard lock(mutex_);
  for (Device* device : devices_) device->submissions.Collect();
  sink_->Flush();
}

void Collector::Finish(Departure /*reason*/) {
  const std::lock_guard lock(mutex_);
  for (Device* device : devices_) sink_->Guard([&] { device->submissions.Finish(); });
  sink_->Finish();
}

}  // namespace ridge::collector::vulkan
