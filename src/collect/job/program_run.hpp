#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "record/session.hpp"

namespace ridge::collect {

// What the launcher does in a run, besides what it tells the guests.
struct RunOptions {
  std::vector<std::string> command;
  int64_t ring_ns = 0;  // If not 0, only this much of the latest time is kept.
  std::optional<int> samples_per_second;
  bool traces_locks = false;
  bool traces_kokkos = false;
  double watchdog_s = 10;
  bool shows_progress = false;
  Privacy privacy = Privacy::kShared;
};

// How guests get into the program. Several back ends may add to it.
struct Injection {
  std::map<std::string, std::string> variables;
  bool hears_roctx = false;         // If no back end does, Ridge stands in for the ROCTX library.
  std::vector<record::Note> notes;  // Why a GPU that is present will not be recorded.
  // Reads the settings' timer passes for the session in that folder, until that is over.
  std::function<void(const std::filesystem::path&)> run_timer;
};

struct RunOutcome {
  int status = 0;
  uint32_t processes = 0;  // In which a collector of launches started.
  uint64_t events = 0;
  std::string problem;  // Why the recording is not whole; empty if it is.
};

// Runs the program once, and stores its guests' stream in `settings.run_folder`. The schedule
// counts from the program's start. Throws Error if the program was not started.
RunOutcome RunProgram(const RunOptions& options, record::Settings settings, Injection injection);

}  // namespace ridge::collect
