#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "core/blocks.hpp"
#include "core/counter_bank.hpp"
#include "core/session.hpp"
#include "counting/policy.hpp"

namespace ridge::collector {

// Does what the counting policy says for the launches of one CUDA context, where that is safe, and
// goes on without counters when they fail. Only `AddTime` may be called by several threads at once.
class Sampler {
 public:
  Sampler(Session& session, CounterBank& bank);

  // Returns whether the launch is counted; if so, call `EndLaunch` after it. The caller times the
  // others.
  bool BeginLaunch(const Candidate& candidate);
  void EndLaunch(bool succeeded);
  // In place of `BeginLaunch`, for one that is not yet known to end by itself.
  void Notice(const Candidate& candidate) { policy_.Notice(RequestOf(candidate)); }
  void NoticeGraph() { policy_.Notice({.is_countable = false}); }
  // The time of a launch that was not counted.
  void AddTime(WorkKey key, double duration_ns);

  // Whether a launch like this would be counted now.
  [[nodiscard]] bool Wants(const record::Launch& launch, Demand demand) const;

  // Ends the running block, before something that cannot be part of one.
  void Interrupt();
  // Also waits until all counted launches are recorded.
  void Drain();
  // Also frees the counters for others, on a GPU that is idle. They are taken again when needed.
  void Release();
  // After the last `Drain`: says why launches that still lack passes were left alone.
  void ExplainGaps();

  [[nodiscard]] bool IsCounting() const { return blocks_.IsRunning(); }
  [[nodiscard]] bool HoldsCounters() const { return blocks_.State().open_passes > 0; }
  [[nodiscard]] bool ExpectsMore() const { return policy_.ExpectsMore(); }
  [[nodiscard]] int64_t IdleNanoseconds() const {
    return record::SteadyNanoseconds() - last_counted_ns_;
  }

 private:
  static Request RequestOf(const Candidate& candidate);
  // Runs `action`, which uses the bank, and returns false if that failed.
  template <typename Action>
  bool Try(Action action);
  [[nodiscard]] bool IsAvailable() const;
  void AbsorbResults();
  // Each returns whether a block is now running for the launch, and throws Error.
  bool Replay(const Candidate& candidate);
  bool Rotate(const Candidate& candidate);
  bool IsSafeToReplay(const Candidate& candidate);
  bool AwaitIdle(const Candidate& candidate);

  Session& session_;
  CounterBank& bank_;
  record::Watch& watch_;
  Policy policy_;
  Blocks blocks_;
  // For each kernel, the last launch that was not safe to count, and why.
  std::map<uint32_t, std::pair<WorkKey, record::Note>> withheld_;

  int64_t replay_start_ns_ = 0;
  int64_t replay_preparation_ns_ = 0;
  int64_t last_counted_ns_ = 0;
  int64_t retry_at_ns_ = 0;
  int64_t retry_delay_ns_ = 500'000'000;

  std::mutex times_mutex_;
  std::vector<std::pair<WorkKey, double>> times_;
};

}  // namespace ridge::collector
