#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/guest.hpp"
#include "core/session.hpp"
#include "rocm/activity/roctx.hpp"
#include "rocm/queued_work.hpp"

namespace ridge::collector::rocm {

// Listens to the SDK in one process, and hands each event to the part that deals with it.
class Collector final : public Guest {
 public:
  // Only while the SDK initialises its tools. Throws Error.
  Collector(Tracer& tracer, const char* sdk_file);

  void Tick() override;
  void Finish(Departure reason) override;
  void ReportProblem(std::string_view message) override;

 private:
  void SetUpCounting();
  void SetUpTracing();
  // Calls `action` with the collector `self`, and lets no exception into the SDK.
  template <typename Action>
  static void Guarded(void* self, Action action);

  void BeforeLaunch();
  // `kept` lasts from an operation's entry to its exit.
  void OnTrace(const abi::TracingRecord& record, uint64_t& kept);
  void OnDispatch(const abi::TracingRecord& record);
  void OnAllocation(const abi::TracingRecord& record);
  void NoteOnlyTimed(const Error& cause);

  Tracer& tracer_;
  const Sdk sdk_;
  const std::vector<GpuAgent> agents_ = FindGpus(sdk_, tracer_.Settings().devices);

  // Only in a profile, and the switch only if that has passes.
  const std::unique_ptr<Session> session_;
  const std::unique_ptr<LaunchCounting> counting_;
  std::optional<CountingSwitch> switch_;

  UsedGpus gpus_{tracer_, agents_};
  KernelSymbols symbols_{session_ ? &session_->code_keeper : nullptr};
  HipCalls calls_{sdk_, tracer_};
  Roctx roctx_;
  QueuedWork work_{tracer_, sdk_, gpus_, counting_.get()};
  std::atomic<int> rccl_calls_ = 0;  // In progress, on all threads.
  std::atomic<bool> finished_ = false;

  std::mutex memory_mutex_;
  std::unordered_map<uint64_t, uint32_t> memory_tracks_;  // By address, as a free names no agent.
};

}  // namespace ridge::collector::rocm
