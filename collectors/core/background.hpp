#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <utility>

#include <sys/prctl.h>

#include "base/blocked_signals.hpp"

// The collector's threads. They take no signals, since those are meant for the program's own.
namespace ridge::collector {

inline constexpr const char* kThreadName = "ridge";

// A new thread takes its name and signal mask from its maker. While this lives, those that the
// calling thread makes, or has a vendor's library make, are the collector's.
class MakingOwnThreads {
 public:
  MakingOwnThreads() {
    prctl(PR_GET_NAME, name_.data());
    prctl(PR_SET_NAME, kThreadName);
  }
  ~MakingOwnThreads() { prctl(PR_SET_NAME, name_.data()); }
  MakingOwnThreads(const MakingOwnThreads&) = delete;
  MakingOwnThreads& operator=(const MakingOwnThreads&) = delete;

 private:
  BlockedSignals blocked_;
  std::array<char, 16> name_{};
};

template <typename Work>
auto InBackground(Work work) {
  const MakingOwnThreads making;
  return std::async(std::launch::async, std::move(work));
}

// For a lock that a thread may hold for ever, as it is stuck behind a kernel. By the wall clock,
// since ThreadSanitizer does not see waits by the steady one.
inline std::unique_lock<std::timed_mutex> LockOrGiveUp(std::timed_mutex& mutex) {
  return {mutex, std::chrono::system_clock::now() + std::chrono::seconds(2)};
}

// Calls `tick`, which must not throw, at intervals until it is stopped.
class Ticker {
 public:
  void Start(std::chrono::milliseconds interval, std::function<void()> tick) {
    thread_ = InBackground([this, interval, tick = std::move(tick)] {
      std::unique_lock lock(mutex_);
      while (!wake_.wait_for(lock, interval, [&] { return stopped_; })) {
        lock.unlock();
        tick();
        lock.lock();
      }
    });
  }

  // No tick starts after this, though one may still be running. A tick may call it.
  void Stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    wake_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopped_ = false;
  std::future<void> thread_;
};

}  // namespace ridge::collector
