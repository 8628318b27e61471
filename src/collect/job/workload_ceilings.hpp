#pragma once

#include <filesystem>

#include "roof/benchmark.hpp"
#include "store/native/recorded_runs.hpp"
#include "store/workload/device.hpp"

namespace ridge::collect {

// roof::FindCeilings in a copy of this process, so that a crash of the driver is only an Error.
roof::Ceilings FindCeilingsApart(const roof::Request& request);

// A rank's first run is the one that describes its GPUs.
bool HasCeilings(const native::RecordedRun& first_run);

// The first of the GPUs that it used.
int GpuOf(const native::RecordedRun& first_run);

// Adds the ceilings to the properties of the rank's GPUs. Throws Error, having changed nothing, if
// any of them is of another kind than the one that was measured.
void StoreCeilings(const roof::Ceilings& measured, const native::RecordedRun& first_run,
                   const std::filesystem::path& rank_folder);

// The measured GPU, with its ceilings among its properties.
Device DeviceWithCeilings(const roof::Ceilings& measured, int id);

}  // namespace ridge::collect
