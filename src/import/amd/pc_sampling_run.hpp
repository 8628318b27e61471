#pragma once

#include <filesystem>
#include <span>

#include "store/workload/workload.hpp"

// rocprof-compute samples in a run of its own, and keeps rocprofv3's JSON beside the counter files.
namespace ridge {

bool IsPcSamplingFile(const std::filesystem::path& file);

// Adds the samples among `files` to the dispatches that they repeat. A workload that has none gets
// the sampling run's.
void AddPcSamplingRun(std::span<const std::filesystem::path> files, Workload& workload);

}  // namespace ridge
