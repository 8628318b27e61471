#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "store/timeline/event_store.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Finds what is wrong with the GPU work in another tool's trace, and mends what it can. It holds
// the work back until the file has ended. docs/torch-profiler.md has the rules.
class TraceRepairs {
 public:
  struct Outcome {
    std::vector<Note> notes;
    bool omits_gpu_work = false;
  };

  // In a file of several processes, each has flows of its own.
  void AddCall(std::string_view function, const timeline::Event& call, uint32_t pid = 0);
  void AddWork(const timeline::Event& work, uint32_t pid = 0);
  // One that is left out.
  void AddUntimedKernel(const timeline::Event& kernel);

  [[nodiscard]] timeline::Window SpanOfWork() const { return span_of_work_; }

  // Only CUDA has dependent launches. On ROCm, copies and the branches of a graph run beside other
  // work with their stream's number.
  Outcome Finish(bool is_cuda, const std::function<void(const timeline::Event&)>& take);

 private:
  void FindLostKernels(Outcome& outcome);

  timeline::EventStore work_;
  // All are flows, which rise in the order of the calls.
  std::vector<uint64_t> launches_, launched_, captures_, capture_ends_;
  timeline::Window span_of_work_ = timeline::kNoTime;
  int64_t last_launch_ns_ = 0;
  size_t untimed_ = 0;
};

}  // namespace ridge
