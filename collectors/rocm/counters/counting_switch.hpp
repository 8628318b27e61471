#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "core/session.hpp"
#include "rocm/api/sdk.hpp"

namespace ridge::collector::rocm {

// Starts and stops the counting context. While it is active, the SDK runs each GPU's launches one
// at a time, counted or not, so the stream has that stretch and the waits around it as disturbed.
//
// Either change is made only with no launch in flight. Otherwise the SDK puts a barrier behind
// those, which holds back any kernel that one of them waits for, and whose signal some versions
// free while other queues' packets still name it. So a change holds up new launches until the
// earlier ones have ended, and is given up if they do not.
class CountingSwitch {
 public:
  enum class Need : uint8_t {
    kOn,
    kOff,
    kOffUrgently,  // A launch that is serialised may never end.
  };

  // Before any launch: the SDK reports to its barriers only the ends of launches that came after
  // the context's first start. Throws Error.
  CountingSwitch(const Sdk& sdk, abi::Id context, Session& session);

  // Before the SDK knows of the launch. The state then holds until it has ended. Throws Error.
  void BeginLaunch(Need need);
  void OnEnqueue(const abi::DispatchInfo& dispatch, bool is_collective);
  // The launching thread is done with it.
  void EndLaunch();
  // On the SDK's thread.
  void OnCompletion(const abi::TracedDispatch& dispatch);

  [[nodiscard]] bool IsOn() const { return is_on_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Flight {
    abi::Id queue = 0;
    bool is_collective = false;
  };
  // The oldest launch when a change was last given up, for as long as it is in flight.
  struct Obstacle {
    uint64_t dispatch_id = 0;
    Flight flight;
    Need need = Need::kOn;
    Clock::time_point given_up_at;
    bool is_overtaken = false;  // By a launch on another queue.
  };

  [[nodiscard]] bool IsIdle() const { return launching_ == 0 && in_flight_.empty(); }
  [[nodiscard]] bool IsWorthWaiting(Need need) const;
  bool AwaitIdle(Need need, std::unique_lock<std::mutex>& lock);
  void GiveUp(Need need);
  abi::Status Switch(bool on);

  const Sdk& sdk_;
  const abi::Id context_;
  Session& session_;
  std::atomic<bool> is_on_ = false;

  std::mutex mutex_;
  std::condition_variable switched_;
  std::condition_variable progressed_;
  bool is_switching_ = false;
  uint64_t disturbance_ = 0;  // Open from the wait to switch on until it is off.
  bool is_frozen_ = false;
  int launching_ = 0;
  std::map<uint64_t, Flight> in_flight_;  // By dispatch id.
  Clock::time_point last_end_;
  std::optional<Obstacle> obstacle_;
  Clock::time_point next_wait_;
  Clock::duration respite_ = std::chrono::seconds(10);
  static inline thread_local bool is_launching_ = false;
};

}  // namespace ridge::collector::rocm
