#pragma once

#include <cstdint>
#include <string_view>

#include "core/tracer.hpp"
#include "cuda/activity/call_trace.hpp"
#include "cuda/activity/expected_launches.hpp"
#include "cuda/activity/graph_sites.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Turns CUPTI's records of kernels, copies, fills and allocations into events.
class WorkTrace {
 public:
  // A profile has `launches`, which complete its kernels. It takes copies, fills and allocations
  // only from the program's calls, as counting and replay may make some too.
  WorkTrace(Tracer& tracer, CallTrace& calls, GraphSites& graphs, ExpectedLaunches* launches)
      : tracer_(tracer), calls_(calls), graphs_(graphs), launches_(launches) {}

  void Add(const CUpti_Activity& activity);

 private:
  // `event` has what is particular to its kind.
  template <typename Record>
  void AddWork(const Record& work, std::string_view name, record::Event event);
  template <typename Record>
  void AddCopy(const Record& copy);
  void AddKernel(const CUpti_ActivityKernel9& kernel);
  void AddAllocation(const CUpti_ActivityMemory3& allocation);

  Tracer& tracer_;
  CallTrace& calls_;
  GraphSites& graphs_;
  ExpectedLaunches* const launches_;
};

}  // namespace ridge::collector::cuda
