#pragma once

#include <span>
#include <vector>

#include "analysis/compare/launch_matching.hpp"

// Tells a run that went round its loop more often from one that does more in each turn.
namespace ridge {

struct Repetition {
  // The current run's turns over the baseline's. 1 unless they differ in little else.
  double factor = 1;
  // For each group, what brings its current time to the baseline's number of turns.
  std::vector<double> weights;
  // Some launches all through the loop are as many as before, so it did not turn more often.
  bool is_refuted = false;
  // No grid sizes are recorded, and fewer launches take about as long in all.
  bool seems_rebatched = false;

  static Repetition None(size_t groups) { return {.weights = std::vector<double>(groups, 1)}; }
};

// `groups` are those of `sides`. Launches of start-up and of the end need not repeat.
Repetition FindRepetition(const Sides& sides, std::span<const ShapeGroup> groups);

// The same for all launches of the two workloads, whichever are selected.
Repetition RepetitionOfRuns(const Sides& sides);

}  // namespace ridge
