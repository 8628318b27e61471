#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/privacy.hpp"
#include "record/session.hpp"

namespace ridge::collect {

// When launches are recorded, in seconds from the program's start.
struct Window {
  bool paused = false;
  double delay_s = 0;
  std::optional<double> duration_s;
};

struct RunOptions {
  std::vector<std::string> command;
  Window window;
  double watchdog_s = 10;
  bool shows_progress = false;
  Privacy privacy = Privacy::kShared;
};

struct RunOutcome {
  int status = 0;
  uint32_t processes = 0;  // In which the collector started.
  std::string problem;     // Something that kept a collector from recording.
};

// Runs the program once with the collector that `variables` load, and watches over it.
RunOutcome RunProgram(const RunOptions& options, const record::Settings& settings,
                      std::map<std::string, std::string> variables);

}  // namespace ridge::collect
