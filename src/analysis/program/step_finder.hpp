#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/program/loop.hpp"
#include "analysis/program/range_sum.hpp"

namespace ridge::timeline {

// Cuts one process's work on one GPU into the turns of its loops, in bounded memory. It learns a
// loop from a long stretch of work, and follows it for as long as it fits.
class StepFinder {
 public:
  struct Found {
    Loop loop;
    RangeSum sum;
    std::vector<Event> turns;
    size_t work = 0;

    [[nodiscard]] size_t Weight() const { return work * loop.variety; }
  };

  StepFinder(uint32_t queue, bool lists_turns) : queue_(queue), lists_turns_(lists_turns) {}

  // These two come in time order. A turn with a break in it has no true time.
  void Add(const Event& work);
  void AddBreak(const Window& stretch);
  // Of the main loop; empty if there is none.
  Found Finish();

 private:
  struct Times {
    int64_t begin_ns = 0;
    int64_t duration_ns = 0;
    int64_t break_ns = 0;  // Until the next.
  };

  // Each of these takes some of the held work, and returns how much.
  size_t Cut(bool is_last);
  size_t FollowLoop(Found& found, bool is_last);
  size_t AddLastTurn(Found& found, size_t begin, size_t limit);

  Found* ChooseLoop();
  [[nodiscard]] std::vector<size_t> BeginningsOf(const Loop& loop) const;
  void AddTurn(Found& found, size_t begin, size_t end, int64_t end_ns, bool is_whole);

  const uint32_t queue_;
  const bool lists_turns_;
  uint64_t last_graph_flow_ = 0;
  int64_t break_until_ns_ = 0;

  // Work that is in no finished turn.
  std::vector<WorkToken> tokens_;
  std::vector<Times> times_;
  std::vector<Found> loops_;
  Found* current_ = nullptr;  // The work begins with a turn of this.
};

}  // namespace ridge::timeline
