#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "rocm/sdk.hpp"

namespace ridge::collector::rocm {

// Starts and stops the counting context. While it is active, the SDK runs each GPU's launches one
// at a time, counted or not.
//
// Either change puts a barrier behind all launches that the SDK knows of. One that it is in the
// middle of enqueuing would be both waited for and held back, for ever. So changes happen only
// between the launches of all threads.
class CountingSwitch {
 public:
  // Before any launch: the SDK reports to its barriers only the ends of launches that came after
  // the context's first start. Throws Error.
  CountingSwitch(const Sdk& sdk, abi::Id context) : sdk_(sdk), context_(context) {
    Switch(true);
    Switch(false);
  }

  // Before the SDK knows of the launch. The state then holds until `EndLaunch`. Throws Error.
  void BeginLaunch(bool on) {
    if (on != is_on_ && !is_launching_) Switch(on);
    if (!std::exchange(is_launching_, true)) mutex_.lock_shared();
  }

  void EndLaunch() {
    if (std::exchange(is_launching_, false)) mutex_.unlock_shared();
  }

  // When a launch has ended, on the SDK's thread. That goes on to tell the barriers, and only then
  // takes the launch off its list, so a barrier made in between would wait for ever. The thread is
  // held here during a change, and given time to get through before one.
  void OnCompletion() {
    const std::lock_guard lock(completion_mutex_);
    settled_at_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  }

  [[nodiscard]] bool IsOn() const { return is_on_; }

 private:
  void Switch(bool on) {
    const std::lock_guard lock(mutex_);
    if (on == is_on_ || has_failed_) return;
    const std::lock_guard completions(completion_mutex_);
    std::this_thread::sleep_until(settled_at_);
    const abi::Status status = on ? sdk_.start_context(context_) : sdk_.stop_context(context_);
    has_failed_ = status != abi::kSuccess;
    is_on_ = on && !has_failed_;
    sdk_.Check(status, on ? "start counting" : "stop counting");
  }

  const Sdk& sdk_;
  const abi::Id context_;
  std::shared_mutex mutex_;
  std::mutex completion_mutex_;
  std::chrono::steady_clock::time_point settled_at_;
  std::atomic<bool> is_on_ = false;
  bool has_failed_ = false;
  static inline thread_local bool is_launching_ = false;
};

}  // namespace ridge::collector::rocm
