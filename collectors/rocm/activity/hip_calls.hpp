#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "core/tracer.hpp"
#include "record/api_names.hpp"
#include "rocm/api/sdk.hpp"

namespace ridge::collector::rocm {

// Puts the program's HIP calls on its threads' tracks, and knows what only they tell of the work
// that they queue. Any thread may use it.
class HipCalls {
 public:
  // Throws Error.
  HipCalls(const Sdk& sdk, Tracer& tracer);

  // Those that it must hear of.
  [[nodiscard]] std::vector<int32_t> Operations() const;
  // `begin_ns` is kept from a call's entry to its exit.
  void OnCall(const abi::TracingRecord& record, uint64_t& begin_ns);

  // Host memory that the GPU can reach as it is.
  void AddPinned(uint64_t address, uint64_t bytes);
  void RemovePinned(uint64_t address);

  // The flags of an event for work that the calling thread is queuing now.
  static uint8_t KernelFlags();
  uint8_t CopyFlags(bool from_host, bool to_host);

 private:
  // The runtime stages a copy of pageable memory through buffers of its own, so only the call shows
  // the program's addresses.
  enum class Effect : uint8_t { kNone, kCopies, kCopiesRows, kPins, kManages, kUnpins, kRunsGraph };
  struct Function {
    record::ApiRole role;
    Effect effect = Effect::kNone;
  };

  static Effect EffectOf(std::string_view name);
  void Enter(Effect effect, const abi::HipCall& call);
  void Leave(Effect effect, const abi::HipCall& call);
  bool IsPageable(uint64_t address);

  Tracer& tracer_;
  const bool shows_calls_;
  std::map<int32_t, Function> functions_;  // By operation.

  std::mutex pinned_mutex_;
  std::map<uint64_t, uint64_t> pinned_;  // From the address to the size.
};

}  // namespace ridge::collector::rocm
