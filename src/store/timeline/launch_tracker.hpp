#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "store/timeline/timeline.hpp"

namespace ridge::timeline {

// Follows events in time order, to tell when GPU work was launched and inside which ranges.
class LaunchTracker {
 public:
  explicit LaunchTracker(const Tables& tables);

  void Add(const Event& event) {
    if (IsNamedRange(event)) AddRange(event);
    if (IsApiCall(event.kind)) AddCall(event);
  }

  struct Launch {
    std::optional<Window> call;  // If it was traced.
    uint32_t ranges = 0;         // Into Stacks().
    uint32_t site = 0;           // Of the call. That of a graph's work is where it was captured.
    // 1 plus the track of the thread that it was launched by, or for if that runs a backward pass.
    uint32_t thread = 0;
  };
  [[nodiscard]] Launch LaunchOf(const Event& work) const;

  // Whether a range that is yet to be added lies within one of its own name, on its thread.
  [[nodiscard]] bool IsRecursive(const Event& range) const;

  // The timeline's own stacks, followed by those that were found here.
  [[nodiscard]] const std::vector<StackFrame>& Stacks() const { return stacks_; }

 private:
  struct OpenRange {
    int64_t end_ns = 0;
    uint32_t name = 0;
  };
  struct TrackState {
    std::vector<OpenRange> open;
    // The tracks whose ranges cover this one's calls, outermost first.
    std::vector<uint32_t> covering;
    std::optional<uint32_t> caller;  // Set for a thread that has run a backward pass.
    uint64_t range_count = 0;
    // `stack` holds until then, or until the process opens another range.
    int64_t stack_until_ns = 0;
    uint64_t stack_at_count = 0;
    uint32_t stack = 0;
  };
  struct Call {
    uint64_t flow = 0;
    Window time;
    uint32_t ranges = 0;
    uint32_t site = 0;
    uint32_t track = 0;
  };
  struct ProcessState {
    // By the low bits of their flows. It doubles to keep two apart, up to `slots_`.
    std::vector<Call> recent_calls = std::vector<Call>(1);
    uint64_t range_count = 0;
    std::optional<uint32_t> main_thread;  // Of the model: with the steps, or else the most ranges.
    bool has_steps = false;
  };

  void SetCaller(uint32_t track, uint32_t caller);
  void AddRange(const Event& range);
  void AddCall(const Event& call);
  uint32_t RangesAt(const Event& call, const ProcessState& process);

  const Tables& tables_;
  size_t slots_;
  std::vector<TrackState> tracks_;
  std::vector<ProcessState> processes_;
  std::vector<StackFrame> stacks_;
  std::unordered_map<uint64_t, uint32_t> stack_numbers_;
};

}  // namespace ridge::timeline
