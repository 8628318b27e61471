#pragma once

#include <vector>

#include "store/native/recorded_run.hpp"

namespace ridge::native {

// The runs of one launcher as one, with all their notes in its workload. The run with the most
// launches gives the dispatches, and the others add their counters to the launch with the same
// process, kernel and number.
RecordedRun JoinRuns(std::vector<RecordedRun> runs);

// Assigns classes, and gives disturbed launches the times of undisturbed ones.
Workload Classify(RecordedRun joined);

// Both of those for a rank's runs, and then the launches' shares of the timer's samples.
Workload ReadRank(const std::filesystem::path& rank_folder);

}  // namespace ridge::native
