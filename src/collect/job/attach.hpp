#pragma once

#include <filesystem>
#include <functional>

#include <sys/types.h>

namespace ridge::collect {

// Throws Error if there is no such process.
bool WasStartedByRidge(pid_t process);

// Records a program that `ridge profile --paused` started, for as long as `wait` takes. `process`
// is that program, one of its children, or its launcher. `wait` is given a test of whether the
// program is still running. Returns the workload that the launcher named. Throws Error.
std::filesystem::path RecordRunningProgram(
    pid_t process, const std::function<void(const std::function<bool()>&)>& wait);

}  // namespace ridge::collect
