#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "cuda/functions.hpp"
#include "cuda/services.hpp"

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

  // These two may be called during a capture.
  [[nodiscard]] Waiting Judge(const CallFacts& launch) const;
  void NoteQueued(Waiting waiting);

  // Whether all work has ended, after a wait that is the shorter the likelier the work is stuck.
  bool AwaitIdle();
  // Whether it has, or none of it can be waiting. This does not wait.
  bool IsSureToEnd();

  // A kernel with a polling loop must be seen to end by itself. In such a *trial* it is launched
  // uncounted on an idle GPU, and its thread is held for a moment.
  // If there can be none, a note says why the kernel goes without counters.
  bool AllowsTrial(const CallFacts& launch);
  // Returns whether the launch ended in that time.
  bool AwaitTrial(const CallFacts& launch);
  // It did, and nothing was queued meanwhile that could have released it.
  void NotePassed(const CallFacts& launch);

 private:
  struct Trials {
    uint32_t begun = 0;
    uint32_t passed = 0;
    bool has_failed = false;
    bool is_noted = false;
    std::map<std::pair<uint32_t, uint64_t>, uint32_t> passed_with;  // By shape and arguments.

    [[nodiscard]] bool Prove(const CallFacts& launch) const;
  };

  bool Await(int64_t patience_ns);
  void NoteUncounted(const Kernel& kernel);

  Services& services_;
  CUcontext context_;
  CUevent earlier_work_ = nullptr;
  bool has_timed_out_ = false;  // And `earlier_work_` may still be waiting.
  // The worst since the context was last idle. Its past before the first launch is unknown.
  Waiting queued_ = Waiting::kPerhaps;
  const int64_t start_ns_ = record::SteadyNanoseconds();
  int64_t waited_in_vain_ns_ = 0;
  std::map<const Kernel*, Trials> trials_;
};

}  // namespace ridge::collector::cuda
