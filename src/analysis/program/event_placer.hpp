#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/timeline/launch_tracker.hpp"

namespace ridge::timeline {

struct Summary;

// A node of the tree of ranges and calls.
struct Context {
  uint32_t id = 0;  // From 1.
  uint32_t parent = 0;
  std::string_view name;
  bool is_range = true;
  StackFrame frame;  // Its `parent` is of no use here.
};

struct Step {
  int32_t number = 0;  // From 0 in its process.
  Event range;
  int64_t gpu_ns = 0;
  bool is_true = true;  // Recording did not cut it off, and counting did not disturb it.
};

// Where in the program an event belongs. GPU work belongs where it was launched.
struct Place {
  uint32_t context = 0;  // 0 for none.
  int32_t step = -1;     // Negative for none.
};

// Follows a timeline from its start, as ReadInOrder gives it. Every reading gives the same numbers.
class EventPlacer {
 public:
  // `summary` is that of the whole timeline, made with `lists_turns`. Null: there are no steps.
  EventPlacer(const Timeline& timeline, const Summary* summary);

  Place Add(const Event& event);

  // Of all that it has seen.
  [[nodiscard]] const std::vector<Context>& Contexts() const { return contexts_; }
  [[nodiscard]] std::vector<Step> Steps() const;
  [[nodiscard]] uint32_t ContextOf(const std::vector<std::string>& ranges) const;

 private:
  struct ProcessSteps {
    std::vector<Step> steps;
    bool are_on_gpu = true;  // No thread has had the range.
    int64_t disturbed_until_ns = 0;
  };

  void AddContexts();
  uint32_t ChildOf(uint32_t parent, StackFrame frame);
  // The frames of `site`, below a context of ranges.
  uint32_t Within(uint32_t context, uint32_t site);
  void AddStep(const Event& range, ProcessSteps& process) const;

  const Tables& tables_;
  LaunchTracker launches_;
  // The tracker may find a stack that the timeline also has. Both are one context.
  std::vector<uint32_t> context_of_stack_ = {0};
  std::unordered_map<StackFrame, uint32_t, StackFrame::Hash> children_;
  std::unordered_map<uint64_t, uint32_t> placed_sites_;  // By context and site.
  std::vector<Context> contexts_;
  std::vector<bool> is_step_name_;
  std::vector<ProcessSteps> processes_;
};

}  // namespace ridge::timeline
