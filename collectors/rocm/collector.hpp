#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "core/session.hpp"
#include "rocm/counting_switch.hpp"
#include "rocm/kernel_symbols.hpp"
#include "rocm/launches.hpp"

namespace ridge::collector::rocm {

// Listens to the SDK in one process, and hands each event to the part that deals with it. It must
// never be destroyed, as callbacks can come until the process is gone.
class Collector {
 public:
  // Only while the SDK initialises its tools. Throws Error.
  Collector(Session& session, const Sdk& sdk);

  // Writes out what has been recorded so far.
  void Tick();
  // Writes out everything, and records no more.
  void Finish();

 private:
  void SetUpCounting();
  void SetUpTracing();
  // Calls `action` with the collector `self`, and lets no exception into the SDK.
  template <typename Action>
  static void Guarded(void* self, Action action);

  void BeforeLaunch();
  void OnTrace(const abi::TracingRecord& record);
  void OnDispatch(const abi::TracingRecord& record);
  void OnMarker(const abi::TracingRecord& record);

  Session& session_;
  const Sdk& sdk_;
  KernelSymbols symbols_{session_.selector};
  Launches launches_{session_, sdk_, symbols_};
  std::optional<CountingSwitch> counting_;
  std::atomic<int> rccl_calls_ = 0;  // In progress, on all threads.
  std::atomic<bool> finished_ = false;

  std::mutex ranges_mutex_;
  std::map<uint64_t, uint64_t> started_ranges_;  // From ROCTX's ids to ours.
};

}  // namespace ridge::collector::rocm
