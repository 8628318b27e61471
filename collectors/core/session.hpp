#pragma once

#include "core/code_keeper.hpp"
#include "core/recorder.hpp"
#include "core/replay_guard.hpp"
#include "core/selector.hpp"
#include "counting/budget.hpp"
#include "record/session.hpp"

namespace ridge::collector {

// What all parts of a collector share in one process of a profile.
struct Session {
  // Throws Error.
  explicit Session(Tracer& stream) : tracer(stream) {}

  record::Watch& TakeWatch() {
    return status->watches[status->watchers++ % status->watches.size()];
  }

  Tracer& tracer;
  record::LiveStatus* const status = &tracer.Status();
  const record::Settings& settings = tracer.Settings();
  Recorder recorder{tracer};
  Selector selector{tracer, recorder};
  CodeKeeper code_keeper{settings.code_folder, recorder};
  Budget budget{settings.replay_budget_s, settings.counting_budget_s, Tracer::Now()};
  ReplayGuard replay_guard;
};

}  // namespace ridge::collector
