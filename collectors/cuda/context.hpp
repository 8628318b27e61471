#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "core/sampler.hpp"
#include "cuda/functions.hpp"
#include "cuda/graph.hpp"
#include "cuda/pc_sampler.hpp"
#include "cuda/range_profiler.hpp"
#include "cuda/services.hpp"

namespace ridge::collector::cuda {

// The collector's side of one CUDA context. Any thread may use it. A counted or sampled launch
// holds its lock from start to end, and launches in other contexts never wait for it: one of them
// may be the peer that this context's kernels are waiting for.
class Context {
 public:
  // `handle` must be current. Throws Error.
  Context(Services& services, CUcontext handle);

  // Each `Begin` is followed by `EndLaunch` on the same thread, with what it returned.
  enum class Treatment : uint8_t { kTraced, kCounted, kSampled };
  Treatment BeginKernel(const KernelCall& call, uint32_t correlation);
  // A graph that is launched as it is. Without `graph`, work that the collector cannot see into.
  Treatment BeginGraph(const Graph* graph, uint32_t correlation);
  void EndLaunch(Treatment treatment, uint32_t correlation, bool succeeded);

  std::shared_ptr<const Graph> ReadGraph(CUgraph graph);
  [[nodiscard]] bool WantsKernelsOf(const Graph& graph);

  // Ends the running block.
  void Interrupt();
  // Ends a block that no launch has joined for a while, and later gives up the counters.
  void Tidy();
  // Records all counted launches, and counts no more.
  enum class Ending : uint8_t { kProcessExits, kOtherProfiler, kContextDestroyed };
  void Finish(Ending ending);

 private:
  MetricHost& FindHost();
  // PC sampling needs tracing to stay on, so in such a run unwanted launches are traced and
  // ignored.
  [[nodiscard]] bool IsAlwaysTraced() const { return pc_sampler_ && !finished_; }
  void SetTracing(bool on);
  bool BeginSampling(Candidate& candidate, uint32_t correlation);
  void RefreshFunctions();
  void AwaitTracedLaunches() const;
  std::optional<Candidate> Select(const CallFacts& facts, std::optional<uint32_t> ranges);
  void Trace(KernelTrace::Tag tag, std::optional<Candidate> candidate);

  Services& services_;
  Session& session_;
  CUcontext handle_;
  CUdevice device_ = 0;
  int reaches_host_memory_ = 0;

  std::timed_mutex mutex_;
  Functions functions_;
  RangeProfiler profiler_;
  Sampler sampler_;
  std::optional<PcSampler> pc_sampler_;  // Only in a run for PC samples, which counts nothing.
  uint64_t unloaded_modules_ = 0;
  bool tracing_ = true;
  bool has_counted_ = false;
  bool finished_ = false;
  bool has_waiting_kernels_ = false;
  // Launches that are inside the driver without the lock. A block must not start around them.
  std::atomic<int> traced_launches_ = 0;
};

}  // namespace ridge::collector::cuda
