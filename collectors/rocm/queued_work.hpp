#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "core/tracer.hpp"
#include "rocm/activity/hip_calls.hpp"
#include "rocm/activity/kernel_symbols.hpp"
#include "rocm/activity/used_gpus.hpp"
#include "rocm/counters/launch_counting.hpp"

namespace ridge::collector::rocm {

// Follows each kernel and copy from the thread that queues it into the stream. The SDK gives the
// times of work when it ends, on another thread. Any thread may call it.
class QueuedWork {
 public:
  // `counting` is null unless this is a profile.
  QueuedWork(Tracer& tracer, const Sdk& sdk, UsedGpus& gpus, LaunchCounting* counting)
      : tracer_(tracer), sdk_(sdk), gpus_(gpus), counting_(counting) {}

  // On the launching thread. `call` is the SDK's number for the program's call.
  void Enqueue(const abi::DispatchInfo& dispatch, uint64_t call, const KernelSymbol* symbol,
               bool can_count, bool is_collective);
  // The counters to read for a launch that was just enqueued; 0 for none.
  abi::Id ConfigFor(uint64_t dispatch_id);
  // A counted launch gets both, in any order.
  void Complete(const abi::TracedDispatch& dispatch);
  void AddCounters(const abi::CountedDispatch& dispatch,
                   std::span<const abi::CounterRecord> records);

  // `ticket` is kept from the copy's start to its end.
  void OnCopy(const abi::TracingRecord& record, HipCalls& calls, uint64_t& ticket);

  // Tells the watchdog of the oldest launch that has not ended, if launches run one at a time.
  void Watch(bool is_serialised);
  // Waits a little for what is still queued, and accounts for the rest.
  void Finish();

 private:
  struct Work {
    record::Event event;
    std::optional<LaunchCounting::Taken> profiled;
    bool has_ended = false;

    [[nodiscard]] bool IsCounted() const { return profiled && profiled->choice; }
  };
  using Counters = std::optional<std::span<const abi::CounterRecord>>;

  void SetOrigin(record::Event& event, uint64_t work);
  void Add(uint64_t ticket, Work work);
  void End(uint64_t ticket, uint64_t start_ns, uint64_t end_ns, Counters counters = std::nullopt);
  size_t Size();

  Tracer& tracer_;
  const Sdk& sdk_;
  UsedGpus& gpus_;
  LaunchCounting* const counting_;
  std::atomic<uint64_t> copies_ = 0;

  std::mutex mutex_;
  std::map<uint64_t, Work> queued_;  // By ticket, which for a kernel is its dispatch id.
};

}  // namespace ridge::collector::rocm
