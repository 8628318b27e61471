#pragma once

#include <filesystem>
#include <memory>

#include "base/job_rank.hpp"
#include "core/budget.hpp"
#include "core/recorder.hpp"
#include "core/selector.hpp"
#include "record/session.hpp"

namespace ridge::collector {

// What all parts of a collector share in one process.
struct Session {
  // Throws Error.
  Session(const std::filesystem::path& folder, std::shared_ptr<record::LiveStatus> live_status)
      : status(std::move(live_status)), settings(record::ReadSettings(folder)) {
    if (RankFromEnvironment().value_or(JobRank{.size = 1}).size != 1) budget.ForbidReplay();
  }

  const std::shared_ptr<record::LiveStatus> status;
  const record::Settings settings;
  Recorder recorder{settings.run_folder, *status};
  Selector selector{settings, *status, recorder};
  Budget budget{settings};
};

}  // namespace ridge::collector
