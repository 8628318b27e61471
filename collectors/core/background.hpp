#pragma once

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <functional>
#include <future>
#include <mutex>
#include <utility>

#include <pthread.h>

// The collector's threads. They take no signals, since those are meant for the program's own.
namespace ridge::collector {

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

template <typename Work>
auto InBackground(Work work) {
  const SignalsBlocked inherited;
  return std::async(std::launch::async, std::move(work));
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
