#pragma once

#include <cstdint>
#include <vector>

#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

enum class CallKind : uint8_t {
  kUnlisted,       // It may share memory, or queue work that waits.
  kUnlistedGraph,  // It may also change an executable graph.
  kHarmless,       // The profiler does not hear of it.

  kKernelLaunch,
  kGraphLaunch,
  kLegacyLaunch,
  kTransfer,  // A copy or a fill.
  kEventWait,
  kHostFunction,
  kValueWait,

  kCaptureBegin,
  kCaptureEnd,
  kGraphInstantiate,
  kGraphUpdate,
  kGraphChange,  // Of one node of an executable.
  kGraphDestroy,
  kUserObject,

  kHostMemory,  // Pinned or managed.
  kMemoryCreate,
  kMemoryAccess,
  kPoolCreate,
};

// What the collector knows of each call of the installed driver. It lists the safe ones, so that a
// call which a later driver adds is taken for unsafe.
class CallKinds {
 public:
  struct Call {
    CallKind kind = CallKind::kHarmless;
    const char* name = nullptr;
    bool per_thread_stream = false;  // The null stream means the calling thread's own.
  };

  explicit CallKinds(const Cupti& cupti);

  [[nodiscard]] const Call& operator[](CUpti_CallbackId id) const { return calls_.at(id); }

 private:
  std::vector<Call> calls_;
};

}  // namespace ridge::collector::cuda
