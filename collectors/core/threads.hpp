#pragma once

#include <filesystem>
#include <optional>
#include <set>

// The threads of the profiled program, as opposed to the collector's and the driver's.
namespace ridge::collector {

// Their folders in /proc, or nothing if those cannot be read.
using ThreadSet = std::optional<std::set<std::filesystem::path>>;

// All but the caller.
ThreadSet OtherThreadsOfProgram();

// If just one has appeared since `before`, it counts as the collector's from now on.
void AdoptOnlyNewThread(const ThreadSet& before);

// Whether all sleep until the caller wakes one, as the idle threads of a pool do.
bool AreOtherThreadsParked();

}  // namespace ridge::collector
