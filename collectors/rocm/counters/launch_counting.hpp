#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/session.hpp"
#include "rocm/activity/kernel_symbols.hpp"
#include "rocm/api/agents.hpp"
#include "rocm/counters/counting_switch.hpp"
#include "rocm/counters/gpu.hpp"

namespace ridge::collector::rocm {

// What a profile adds to a launch's event: it applies the filters, has a pass chosen, and keeps the
// readings. Any thread may call it.
class LaunchCounting {
 public:
  struct Taken {
    record::Launch launch;
    const Kernel* kernel;
    Gpu* gpu;
    std::optional<Gpu::Choice> choice;
  };

  LaunchCounting(Session& session, const Sdk& sdk, const std::vector<GpuAgent>& gpus);

  // On if the coming launches are likely to be counted.
  [[nodiscard]] CountingSwitch::Need NeedOfCounting();

  // On the launching thread. Nothing if the launch is to be left out.
  std::optional<Taken> Take(const abi::DispatchInfo& dispatch, const KernelSymbol* symbol,
                            bool can_count, bool is_collective);
  // `event` has its times, if it has any. `counters` are missing unless it was counted.
  void Record(Taken taken, const record::Event& event,
              std::optional<std::span<const abi::CounterRecord>> counters);
  void NoteUnfinished();

  // Shows the launcher's watchdog which launch is running alone; 0 and null for none. One thread at
  // a time.
  void Watch(uint64_t dispatch_id, const Kernel* kernel);

 private:
  Kernel& KernelOf(uint64_t kernel_id, const KernelSymbol& symbol);
  std::optional<Candidate> Select(const abi::DispatchInfo& dispatch, const KernelSymbol* symbol,
                                  const Gpu& gpu);

  Session& session_;
  record::Watch& watch_;
  uint64_t watched_dispatch_ = 0;

  std::mutex mutex_;
  std::map<abi::Id, Gpu> gpus_;
  std::map<uint64_t, Kernel*> kernels_;
  uint64_t unwanted_in_a_row_ = 0;
  uint64_t targets_to_come_ = 0;
};

}  // namespace ridge::collector::rocm
