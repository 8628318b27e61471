#pragma once

#include <optional>
#include <vector>

#include "cuda/api/api.hpp"
#include "cuda/api/call_kinds.hpp"
#include "cuda/code/functions.hpp"

// The arguments of the driver calls that the collector listens to.
namespace ridge::collector::cuda {

struct DriverCall : CallKinds::Call {
  CUpti_CallbackId id;
  const void* parameters;
};

// Nothing for a call that is malformed.
std::optional<KernelCall> KernelCallOf(const DriverCall& call);

struct GraphLaunch {
  CUgraphExec& executable;  // The driver reads it after the callback.
  CUstream stream;
};
GraphLaunch GraphLaunchOf(const DriverCall& call);

struct GraphPair {
  CUgraphExec executable;
  CUgraph graph;
};
// For a kGraphInstantiate or kGraphUpdate call that has succeeded.
GraphPair GraphsOf(const DriverCall& call);
// For a kGraphChange or kGraphDestroy call.
CUgraphExec ExecutableOf(const DriverCall& call);

// Where a kMemoryCreate or kPoolCreate call puts memory, or to whom a kMemoryAccess call opens it.
// Memory of an unusual kind has an invalid location.
std::vector<CUmemLocation> LocationsOf(const DriverCall& call);

}  // namespace ridge::collector::cuda
