#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>

#include "cuda/code/functions.hpp"
#include "cuda/counters/services.hpp"

namespace ridge::collector::cuda {

// Whether work on the GPU waits for something that the program has yet to do.
enum class Waiting : uint8_t { kNo, kPerhaps, kLikely };

// Counting a launch holds up its thread until all earlier work in the context has ended, and then
// the launch itself. If either waits for what that thread does next, the program hangs. This finds
// out beforehand, with waits that give up. One thread at a time, and never during a capture, except
// where noted.
class WaitGuard {
 public:
  WaitGuard(Services& services, CUcontext context) : services_(services), context_(context) {}

  // These three may be called during a capture.
  void NoteLaunch(CUstream stream);
  [[nodiscard]] Waiting Judge(const CallFacts& launch) const;
  void NoteQueued(Waiting waiting);

  // Whether all work has ended, after a wait that is the shorter the likelier the work is stuck.
  bool AwaitIdle();
  // Whether it has, or none of it can be waiting. This does not wait.
  bool IsSureToEnd();
  [[nodiscard]] bool IsIdle() { return Await(0); }

  // A kernel with a polling loop must be seen to end by itself. In such a *trial* it is launched
  // uncounted on an idle GPU, and its thread is held for a moment.
  bool AllowsTrial(const CallFacts& launch);
  // Returns whether the launch ended in that time.
  bool AwaitTrial(const CallFacts& launch);
  // It did, and nothing was queued meanwhile that could have released it.
  void NotePassed(const CallFacts& launch);

  // At the end: names the kernels that went without counters for this.
  void ExplainGaps() const;

 private:
  struct Trials {
    uint32_t begun = 0;
    uint32_t passed = 0;
    bool has_failed = false;
    bool was_refused = false;
    // By shape, arguments and buffers.
    std::map<std::tuple<uint32_t, uint64_t, uint64_t>, uint32_t> passed_with;

    [[nodiscard]] bool Prove(const CallFacts& launch) const;
  };

  bool Await(int64_t patience_ns);
  // Whether someone may have released a kernel on trial, who could not while it is counted.
  [[nodiscard]] bool HasPartners() const;

  Services& services_;
  CUcontext context_;
  CUevent earlier_work_ = nullptr;
  bool has_timed_out_ = false;  // And `earlier_work_` may still be waiting.
  // The worst since the context was last idle. Its past before the first launch is unknown.
  Waiting queued_ = Waiting::kPerhaps;
  const int64_t start_ns_ = record::SteadyNanoseconds();
  int64_t waited_in_vain_ns_ = 0;
  std::map<const Kernel*, Trials> trials_;
  std::optional<std::pair<std::thread::id, CUstream>> first_launch_;
  bool has_other_threads_ = false;
  bool has_other_streams_ = false;
};

}  // namespace ridge::collector::cuda
