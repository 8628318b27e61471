#pragma once

#include <filesystem>
#include <optional>

#include "cli/command.hpp"
#include "collect/job/job.hpp"

// How `profile` and `trace` end, once the program has.
namespace ridge {

// Keeps what the job recorded, if anything, and says what is wrong with it. `status` is the
// program's, and becomes Ridge's. Returns the workload to the launcher that should report on it.
std::optional<std::filesystem::path> Keep(const collect::Job& job,
                                          collect::Destination& destination, int& status);

// Prints the summary. A workload that gives none is an error only if `must_succeed`.
void Summarize(const Invocation& invocation, const std::filesystem::path& workload,
               bool must_succeed);

}  // namespace ridge
