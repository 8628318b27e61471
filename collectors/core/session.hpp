#pragma once

#include <filesystem>
#include <memory>

#include "core/budget.hpp"
#include "core/code_keeper.hpp"
#include "core/recorder.hpp"
#include "core/replay_guard.hpp"
#include "core/selector.hpp"
#include "record/session.hpp"

namespace ridge::collector {

// What all parts of a collector share in one process.
struct Session {
  // Throws Error.
  Session(const std::filesystem::path& folder, std::shared_ptr<record::LiveStatus> live_status)
      : status(std::move(live_status)), settings(record::ReadSettings(folder)) {}

  const std::shared_ptr<record::LiveStatus> status;
  const record::Settings settings;
  Recorder recorder{settings.run_folder, *status};
  Selector selector{settings, *status, recorder};
  CodeKeeper code_keeper{settings.code_folder, recorder};
  Budget budget{settings};
  ReplayGuard replay_guard;
};

}  // namespace ridge::collector
