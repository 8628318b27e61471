#pragma once

#include <atomic>
#include <optional>

#include "core/guest.hpp"
#include "core/session.hpp"
#include "rocm/counting_switch.hpp"
#include "rocm/kernel_symbols.hpp"
#include "rocm/launches.hpp"
#include "rocm/roctx.hpp"

namespace ridge::collector::rocm {

// Listens to the SDK in one process, and hands each event to the part that deals with it.
class Collector final : public Guest {
 public:
  // Only while the SDK initialises its tools. Throws Error.
  Collector(Session& session, const char* sdk_file);

  void Tick() override;
  void Finish(Departure reason) override;
  void ReportProblem(std::string_view message) override { session_.status->ReportProblem(message); }

 private:
  void SetUpCounting();
  void SetUpTracing();
  // Calls `action` with the collector `self`, and lets no exception into the SDK.
  template <typename Action>
  static void Guarded(void* self, Action action);

  void BeforeLaunch();
  void OnTrace(const abi::TracingRecord& record);
  void OnDispatch(const abi::TracingRecord& record);

  Session& session_;
  const Sdk sdk_;
  KernelSymbols symbols_{&session_.code_keeper};
  Launches launches_{session_, sdk_, symbols_};
  std::optional<CountingSwitch> counting_;
  std::atomic<int> rccl_calls_ = 0;  // In progress, on all threads.
  std::atomic<bool> finished_ = false;
  Roctx roctx_;
};

}  // namespace ridge::collector::rocm
