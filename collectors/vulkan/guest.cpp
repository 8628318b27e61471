#include "vulkan/guest.hpp"

#include <chrono>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>

#include "preload/hooks.hpp"
#include "record/session.hpp"
#include "vulkan/standalone.hpp"

namespace ridge::collector::vulkan {
namespace {

using namespace std::chrono_literals;

std::atomic<Guest*> latest = nullptr;
// That of another collector in the process.
void (*other_hard_exit_hook)() = nullptr;

std::unique_ptr<Sink> ChooseSink() {
  if (std::unique_ptr<Sink> trace = MakeTraceSink()) return trace;
  const char* session = std::getenv(record::kSessionVariable);
  try {
    return session ? MakeProfileSink(session) : MakeStandaloneSink();
  } catch (const std::exception& error) {
    // The launcher may have ended, and then there is nobody to record for.
    Sink().Guard([&] {
      if (!session) return;
      record::MapLiveStatus(session)->ReportProblem(
          Format("cannot record process {}: {}", getpid(), error.what()));
    });
    return std::make_unique<Sink>();
  }
}

}  // namespace

Guest& Guest::Here() {
  static std::mutex making;
  const std::lock_guard lock(making);
  if (!IfHere()) latest = new Guest;
  return *latest;
}

// A forked child inherits the exit handlers, but neither the threads nor the GPU.
Guest* Guest::IfHere() {
  Guest* guest = latest;
  return guest && guest->process_ == getpid() ? guest : nullptr;
}

Guest::Guest() : sink_(ChooseSink()) {
  HookHardExit();
  ticker_.Start(100ms, [this] { Tick(); });
}

void Guest::Watch(Device& device) {
  const std::lock_guard lock(mutex_);
  devices_.insert(&device);
  // Anew each time, so that it runs before the handlers of a driver that has just been loaded.
  std::atexit([] {
    if (Guest* guest = IfHere()) guest->Finish();
  });
}

bool Guest::Release(Device& device) {
  Guest* guest = IfHere();
  if (!guest) return false;
  if (const std::lock_guard lock(guest->mutex_); guest->devices_.erase(&device) == 0) return false;
  // The program has waited for its own work, but knows nothing of the layer's.
  device.api.DeviceWaitIdle(device.api.handle);
  device.sink.Guard([&] {
    device.submissions.Finish();
    device.memory.FreeAll();
    device.sink.Flush();
  });
  return true;
}

// A collector that starts later takes the hook for itself, so each tick takes it back.
void Guest::HookHardExit() {
  static auto* const hooks = static_cast<PreloadHooks*>(dlsym(RTLD_DEFAULT, kPreloadHooksSymbol));
  if (!hooks || hooks->before_hard_exit == FinishBeforeHardExit) return;
  other_hard_exit_hook = std::exchange(hooks->before_hard_exit, FinishBeforeHardExit);
}

// Only what a signal handler may do; the ticker does the work.
void Guest::FinishBeforeHardExit() {
  if (other_hard_exit_hook) other_hard_exit_hook();
  Guest* guest = IfHere();
  if (!guest) return;
  guest->hard_exit_requested_ = true;
  for (int waited = 0; !guest->finished_ && waited < 300; ++waited) {
    std::this_thread::sleep_for(10ms);
  }
}

void Guest::Tick() {
  if (hard_exit_requested_) Finish();
  const std::lock_guard lock(mutex_);
  if (finished_) return;
  HookHardExit();
  for (Device* device : devices_) sink_->Guard([&] { device->submissions.Collect(); });
  sink_->Guard([&] { sink_->Flush(); });
}

// Destructors of the program may still submit work after this, which Release then collects.
void Guest::Finish() {
  const std::lock_guard lock(mutex_);
  if (finished_) return;
  ticker_.Stop();
  for (Device* device : devices_) sink_->Guard([&] { device->submissions.Finish(); });
  sink_->Guard([&] { sink_->Finish(); });
  finished_ = true;
}

}  // namespace ridge::collector::vulkan
