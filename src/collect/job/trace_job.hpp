#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "collect/backends/trace_backend.hpp"
#include "collect/job/trace_recorder.hpp"

namespace ridge::collect {

struct TraceRequest {
  std::vector<std::string> command;
  TraceSelection selection;
  std::optional<int> samples_per_second;
  bool traces_locks = false;
  Privacy privacy = Privacy::kShared;
};

struct TraceOutcome {
  int status = 0;
  uint64_t events = 0;
  std::string problem;  // Why the trace is not whole; empty if it is.
};

// Runs the program once, and leaves its trace in `run_folder`. The schedule in `setup` counts from
// the program's start. Throws Error if the program was not started.
TraceOutcome TraceProgram(const TraceRequest& request, TraceSetup setup,
                          const std::filesystem::path& run_folder);

}  // namespace ridge::collect
