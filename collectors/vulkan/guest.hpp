#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>

#include <unistd.h>

#include "core/background.hpp"
#include "vulkan/device.hpp"

namespace ridge::collector::vulkan {

// The layer's life in one process. It collects results while the program is busy elsewhere, and at
// its end, however much it leaves undestroyed.
class Guest {
 public:
  // Made at the first call in each process, forked children too, and never destroyed.
  static Guest& Here();

  [[nodiscard]] Sink& GetSink() const { return *sink_; }

  void Watch(Device& device);
  // Collects what is left. Returns false for a device of the process that this was forked from.
  static bool Release(Device& device);

 private:
  Guest();

  static Guest* IfHere();
  static void FinishBeforeHardExit();
  void HookHardExit();
  void Tick();
  void Finish();

  const pid_t process_ = getpid();
  const std::unique_ptr<Sink> sink_;
  std::mutex mutex_;
  std::set<Device*> devices_;
  Ticker ticker_;
  std::atomic<bool> hard_exit_requested_ = false;
  std::atomic<bool> finished_ = false;
};

}  // namespace ridge::collector::vulkan
