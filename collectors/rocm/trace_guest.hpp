#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/guest.hpp"
#include "core/sensors.hpp"
#include "core/tracer.hpp"
#include "rocm/hip_calls.hpp"
#include "rocm/kernel_symbols.hpp"
#include "rocm/roctx.hpp"
#include "rocm/sdk.hpp"

namespace ridge::collector::rocm {

// Feeds `ridge trace` from one process.
class TraceGuest final : public Guest {
 public:
  // Only while the SDK initialises its tools. Throws Error.
  TraceGuest(Tracer& tracer, const char* sdk_file);

  void Tick() override;
  void Finish(Departure reason) override;
  void ReportProblem(std::string_view message) override;

 private:
  struct Gpu {
    record::Device device;
    GpuSensors sensors;
    std::atomic<bool> is_used = false;
  };

  void Listen();
  void OnTrace(const abi::TracingRecord& record, uint64_t& kept);
  void OnDispatch(const abi::TracingRecord& record);
  void OnCopy(const abi::TracingRecord& record, uint64_t& ticket);
  void OnAllocation(const abi::TracingRecord& record);

  // The SDK gives the times of work when it ends, on another thread. `ticket` ties the two.
  void Queue(uint64_t ticket, const abi::TracingRecord& record, record::Event work);
  void Complete(uint64_t ticket, uint64_t start_ns, uint64_t end_ns);
  size_t QueuedCount();

  // The number of a GPU, which is then in use. Nothing for a CPU.
  std::optional<int32_t> Use(abi::Id agent);

  Tracer& tracer_;
  const Sdk sdk_;
  const int64_t clock_offset_ns_;
  std::map<abi::Id, Gpu> gpus_;
  KernelSymbols symbols_{nullptr};
  Roctx roctx_;
  HipCalls calls_{sdk_, tracer_};
  std::atomic<uint64_t> copies_ = 0;

  std::mutex mutex_;
  std::unordered_map<uint64_t, record::Event> queued_;
  std::unordered_map<uint64_t, uint32_t> memory_tracks_;  // By address, as a free names no agent.
};

}  // namespace ridge::collector::rocm
