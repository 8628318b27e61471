#pragma once

#include <filesystem>
#include <vector>

#include "record/records.hpp"

namespace ridge::native {

// All that one start of the program left. Damage is described in `run.notes`.
struct RecordedRun {
  record::Run run;
  // By rank, then by when they started. Each has its `process`, and its launches are in order and
  // refer only to kernels, shapes, stacks and passes that exist.
  std::vector<record::ProcessLog> processes;

  [[nodiscard]] size_t LaunchCount() const;
  [[nodiscard]] bool IsOnlyVulkan() const;
};

// The passes that the readings in `log` refer to.
std::vector<record::Pass> PassesOf(const record::Plan& plan, const record::ProcessLog& log);

// What the run's own files say.
RecordedRun ReadRun(const std::filesystem::path& run_folder);
// Also notes the files and runs that are lost; those about runs that are gone go with the first. A
// run that ended early has no note for that once a later one has made it good.
std::vector<RecordedRun> ReadRuns(const std::filesystem::path& rank_folder);

}  // namespace ridge::native
