#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "store/timeline/event_store.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Finds what is wrong with the kernels in one file of torch.profiler, and mends what it can. It
// holds them back until the file has ended.
class TraceRepairs {
 public:
  struct Outcome {
    std::vector<Note> notes;
    bool omits_gpu_work = false;
  };

  void AddCall(std::string_view function, uint64_t flow);
  void AddKernel(const timeline::Event& kernel);
  // One that is left out.
  void AddUntimedKernel(const timeline::Event& kernel);

  // Only CUDA has dependent launches. On ROCm, the branches of a graph share a stream's number.
  Outcome Finish(bool is_cuda, const std::function<void(const timeline::Event&)>& take);

 private:
  struct Overlaps {
    uint64_t covering = 0;
    double unknown_ns = 0;  // From each of those to the next kernel.
    uint64_t waiting = 0;
    double waiting_ns = 0;
    double all_ns = 0;
  };

  Overlaps Mend(bool takes_off_waits,
                const std::function<void(const timeline::Event&)>& take) const;
  void FindLostKernels(Outcome& outcome);

  timeline::EventStore kernels_;
  // All are flows, which rise in the order of the calls.
  std::vector<uint64_t> launches_, launched_, captures_, capture_ends_;
  size_t untimed_ = 0;
};

}  // namespace ridge
