#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/api.hpp"
#include "cuda/functions.hpp"

// The driver calls that the collector listens to, and their arguments.
namespace ridge::collector::cuda {

enum class CallKind : uint8_t {
  kOther,
  kKernelLaunch,
  kGraphLaunch,
  kLegacyLaunch,
  kCaptureBegin,
  kCaptureEnd,
  kGraphInstantiate,
  kGraphUpdate,
  kGraphChange,  // Of one node, or its destruction.
  kProfilerStart,
  kProfilerStop,
  kMemorySharing,   // After it, others may write to the process's memory.
  kHostAllocation,  // Of pinned or managed memory.
};

std::vector<CUpti_CallbackId> WatchedCalls();
CallKind KindOf(CUpti_CallbackId id);

// Nothing for a call that is malformed.
std::optional<KernelCall> KernelCallOf(CUpti_CallbackId id, const void* parameters);

struct GraphLaunch {
  CUgraphExec& executable;  // The driver reads it after the callback.
  CUstream stream;
};
GraphLaunch GraphLaunchOf(CUpti_CallbackId id, const void* parameters);

struct GraphPair {
  CUgraphExec executable;
  CUgraph graph;
};
// For a kGraphInstantiate or kGraphUpdate call that has succeeded.
GraphPair GraphsOf(CUpti_CallbackId id, const void* parameters);
CUgraphExec ChangedGraphOf(const void* parameters);

size_t AllocatedBytesOf(const void* parameters);

}  // namespace ridge::collector::cuda
