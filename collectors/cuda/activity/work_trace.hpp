#pragma once

#include <cstdint>
#include <string_view>

#include "core/tracer.hpp"
#include "cuda/activity/call_trace.hpp"
#include "cuda/api/api.hpp"

namespace ridge::collector::cuda {

// Turns CUPTI's records of kernels, copies, fills and allocations into events.
class WorkTrace {
 public:
  WorkTrace(Tracer& tracer, CallTrace& calls) : tracer_(tracer), calls_(calls) {}

  void Add(const CUpti_Activity& activity);

 private:
  // `event` has what is particular to its kind.
  template <typename Record>
  void AddWork(const Record& work, std::string_view name, record::Event event);
  template <typename Record>
  void AddCopy(const Record& copy);
  void AddAllocation(const CUpti_ActivityMemory3& allocation);

  Tracer& tracer_;
  CallTrace& calls_;
};

}  // namespace ridge::collector::cuda
