#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "core/session.hpp"
#include "rocm/counting_switch.hpp"
#include "rocm/gpu.hpp"
#include "rocm/kernel_symbols.hpp"

namespace ridge::collector::rocm {

// Follows each launch from its queue into the recorder. Any thread may call it.
class Launches {
 public:
  // Throws Error.
  Launches(Session& session, const Sdk& sdk, KernelSymbols& symbols);

  // On if the coming launches are likely to be counted.
  [[nodiscard]] CountingSwitch::Need NeedOfCounting();

  // On the launching thread.
  void Enqueue(const abi::DispatchInfo& dispatch, bool can_count, bool is_collective);
  // The counters to read for a launch that was just enqueued; 0 for none.
  abi::Id ConfigFor(uint64_t dispatch_id);

  // A counted launch gets both, in any order.
  void Complete(const abi::TracedDispatch& dispatch);
  void AddCounters(const abi::CountedDispatch& dispatch,
                   std::span<const abi::CounterRecord> records);

  // Shows the launcher's watchdog which launch is running alone.
  void Watch(bool is_serialised);
  // Records the launches whose counters never came.
  void Finish();

 private:
  struct Pending {
    record::Launch launch;
    const Kernel* kernel;
    Gpu* gpu;
    std::optional<Gpu::Choice> choice;
  };

  Kernel& KernelOf(uint64_t kernel_id, const KernelSymbol& symbol);
  std::optional<Candidate> Select(const abi::DispatchInfo& dispatch, const Gpu& gpu);
  void SetTimes(record::Launch& launch, uint64_t start_ns, uint64_t end_ns);

  Session& session_;
  KernelSymbols& symbols_;
  record::Watch& watch_;
  int64_t clock_offset_ns_ = 0;  // From the SDK's times to the recorder's.

  std::mutex mutex_;
  std::map<abi::Id, Gpu> gpus_;
  std::map<uint64_t, Kernel*> kernels_;
  std::map<uint64_t, Pending> pending_;  // By dispatch id.
  uint64_t unwanted_in_a_row_ = 0;
  uint64_t targets_to_come_ = 0;
  uint64_t watched_dispatch_ = 0;
};

}  // namespace ridge::collector::rocm
