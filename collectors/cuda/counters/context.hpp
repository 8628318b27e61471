#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "core/sampler.hpp"
#include "cuda/code/functions.hpp"
#include "cuda/counters/graph.hpp"
#include "cuda/counters/range_profiler.hpp"
#include "cuda/counters/services.hpp"
#include "cuda/counters/wait_guard.hpp"
#include "cuda/pc_sampling/pc_sampler.hpp"

namespace ridge::collector::cuda {

// The collector's side of one CUDA context. Any thread may use it. A launch that is counted,
// sampled or on trial holds its lock from `Begin` to `EndLaunch`. Ordinary launches in other
// contexts do not take that lock.
class Context {
 public:
  // `handle` must be current. Throws Error.
  Context(Services& services, CUcontext handle);

  // Each `Begin` is followed by `EndLaunch` on the same thread, with what it returned.
  enum class Treatment : uint8_t { kTraced, kCounted, kSampled, kOnTrial };
  Treatment BeginKernel(const KernelCall& call, uint32_t correlation, bool is_graph_node);
  // A graph that is launched as it is. Without `graph`, work that the collector cannot see into.
  Treatment BeginGraph(const Graph* graph, uint32_t correlation);
  void EndLaunch(Treatment treatment, uint32_t correlation, bool succeeded);

  std::shared_ptr<const Graph> ReadGraph(CUgraphExec executable, CUgraph graph);
  [[nodiscard]] bool WantsKernelsOf(const Graph& graph);
  // Whether its nodes, launched singly, could wait for one another or hold up the calling thread.
  [[nodiscard]] bool MayStall(const Graph& graph);
  // Whether all work has ended, after a wait that may give up.
  bool AwaitIdle();

  void NoteWork() const { timer_.NoteWork(); }

  // Ends the running block, before a call that may queue such work.
  void Interrupt(Waiting waiting);
  // Returns once no launch is being replayed.
  void AwaitReplay() { const std::lock_guard lock(mutex_); }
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
  // The treatment of a launch that ends by itself, and of one that may not.
  Treatment BeginAlone(Candidate& candidate, uint32_t correlation);
  Treatment BeginTrial(Candidate& candidate, const CallFacts& facts, uint32_t correlation);
  void EndTrial(uint32_t correlation, bool succeeded);
  [[nodiscard]] bool Wants(const Kernel& kernel, const record::Launch& launch, Demand demand) const;
  // Whether no stream is being captured, and no other thread is about to queue work.
  [[nodiscard]] bool IsQuiet() const;
  void AwaitTracedLaunches() const;
  void YieldToTimer();
  void FlushUntimedWork();
  void RefreshFunctions();
  // As activity records number it. A counted launch has none.
  uint32_t IdOf(CUstream stream);
  std::optional<Candidate> Select(const CallFacts& facts, std::optional<uint32_t> ranges,
                                  uint32_t correlation);

  Services& services_;
  Session& session_;
  CUcontext handle_;
  const CUdevice device_;

  std::timed_mutex mutex_;
  Functions functions_;
  WaitGuard wait_guard_;
  TimerLink timer_;
  RangeProfiler profiler_;
  Sampler sampler_;
  std::optional<PcSampler> pc_sampler_;  // Only in a run for PC samples, which counts nothing.
  uint64_t unloaded_modules_ = 0;
  std::optional<std::pair<CUstream, uint64_t>> last_stream_;  // With `destroyed_streams` then.
  uint32_t last_stream_id_ = 0;
  int64_t counted_since_ns_ = 0;
  bool tracing_ = true;
  bool has_counted_ = false;
  bool finished_ = false;
  struct Trial {
    CallFacts facts;
    uint64_t transfers_before = 0;
  } trial_;
  // Launches that are inside the driver without the lock. A block must not start around them.
  std::atomic<int> traced_launches_ = 0;
};

}  // namespace ridge::collector::cuda
