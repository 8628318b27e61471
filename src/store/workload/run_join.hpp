#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "store/workload/dispatch_match.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// One execution of a program that a profiler ran several times, once for each pass.
struct Run {
  Workload workload;         // Its name says where the run was read from.
  size_t counter_count = 0;  // Recorded for a launch, wanted or not.
};

// `siblings` are the processes of one execution.
Run JoinSiblings(std::vector<Run> siblings);

// Widens the blocks that `base` is limited to, if it is, by those of `run`.
void UniteBlocks(Workload& base, const Workload& run);

// Attaches further runs to the dispatches of one, and counts what does not match.
class RunJoiner {
 public:
  RunJoiner(Workload& base, MatchBy by) : base_(base), by_(by) {}

  // Moves the run's passes and notes to the base. Returns the base's dispatch for each of the
  // run's.
  std::vector<DispatchIndex> Attach(Workload& run);
  // Adds a note to the base if any dispatch was left without a partner.
  void NoteMismatches() const;

 private:
  struct Mismatch {
    std::string run;
    size_t only_in_run = 0;
    size_t only_in_base = 0;
  };

  Workload& base_;
  MatchBy by_;
  Mismatch worst_;
};

// How rocprof-compute arrives at one duration from those of the passes.
enum class Duration {
  kMeanOfRuns,           // Wide files.
  kMedianOfCounterRows,  // Long files.
};

// The dispatches of the first run with the most, and the passes of all. `runs` is not empty.
Workload JoinRuns(std::vector<Run> runs, Duration duration, MatchBy by = MatchBy::kKernelAndShape);

}  // namespace ridge
