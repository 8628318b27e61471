#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "record/records.hpp"
#include "store/timer/attribution.hpp"
#include "store/workload/workload.hpp"

namespace ridge::native {

// All that one start of a profiled program left, in either version of the format.
struct RecordedRun {
  record::Run run;  // Damage is described in its notes.
  // By rank, then by when they started. Each has its `process`, and none has its launches.
  std::vector<record::ProcessLog> processes;
  // The launches, process by process, with the readings, samples, devices and collectors' notes.
  // It has no classes, and its passes no names. Its timeline is set if that has every launch.
  Workload workload;
  // For each dispatch: its number among the launches of its kernel, as `--launches` counts them,
  // or 0 if no run can count it; and the hash of the buffers that it was passed.
  std::vector<uint64_t> numbers;
  std::vector<uint64_t> buffer_hashes;
  timer::Recording samples;

  [[nodiscard]] size_t LaunchCount() const { return workload.dispatches.size(); }
  [[nodiscard]] bool IsOnlyVulkan() const;
};

// What the launcher wrote, with a note if that is damaged.
record::Run ReadRunFile(const std::filesystem::path& run_folder);
// What the run's own files say.
RecordedRun ReadRun(const std::filesystem::path& run_folder);

}  // namespace ridge::native
