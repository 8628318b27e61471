#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/program/loop.hpp"
#include "analysis/program/range_sum.hpp"

namespace ridge::timeline {

// Cuts one process's GPU work into the turns of its loop, in bounded memory. It learns the loop
// from a long stretch of work, and anew once that loop has ended.
class StepFinder {
 public:
  struct Found {
    RangeSum sum;
    std::vector<Event> turns;
    size_t work = 0;
  };

  explicit StepFinder(bool lists_turns) : lists_turns_(lists_turns) {}

  // These two come in time order. A turn with a break in it has no true time.
  void Add(const Event& work, int32_t gpu);
  void AddBreak(const Window& stretch);
  // Of the loop with the most work; empty if there is none.
  Found Finish();

 private:
  struct Times {
    int64_t begin_ns = 0;
    int64_t duration_ns = 0;  // With that of the other GPUs' work until the next.
    int64_t end_ns = 0;
    int64_t break_ns = 0;  // Until the next.
  };

  void Cut(bool is_last);
  void AddTurn(size_t begin, size_t end, int64_t end_ns);
  void EndLoop();

  const bool lists_turns_;
  std::optional<int32_t> gpu_;  // The first. Others run the same loop, out of step.
  uint32_t track_ = 0;
  uint64_t last_graph_flow_ = 0;
  int64_t break_until_ns_ = 0;

  // Work that is in no finished turn.
  std::vector<WorkToken> tokens_;
  std::vector<Times> times_;
  std::optional<Loop> loop_;
  std::optional<size_t> marker_;  // That of the turn which the work begins with, if it does.
  Found current_;
  Found best_;
};

}  // namespace ridge::timeline
