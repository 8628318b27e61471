#pragma once

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "core/guest.hpp"
#include "core/session.hpp"
#include "cuda/activity/expected_launches.hpp"
#include "cuda/api/api.hpp"
#include "cuda/code/cubin.hpp"
#include "cuda/counters/holdups.hpp"
#include "cuda/counters/metric_host.hpp"
#include "cuda/pc_sampling/sample_sites.hpp"

namespace ridge::collector::cuda {

// Exit handlers run last in, first out, and CUPTI adds its own whenever it loads more of itself.
// Ours needs CUPTI, so it is registered again after each such step.
inline void RenewExitHandler() {
  std::atexit([] { FinishGuest(Departure::kProcessExits); });
}

// What the contexts of a process share.
struct Services {
  // The first call takes a tenth of a second and 110 MiB. Throws Error.
  MetricHost& HostFor(const std::string& chip) {
    const std::lock_guard lock(hosts_mutex);
    return hosts.try_emplace(chip, cupti, chip, session.settings.plan).first->second;
  }

  Session session;
  const Driver& driver;
  const Cupti& cupti;
  CodeIndex code{session};
  SampleSites sample_sites{cupti, session.recorder};
  ExpectedLaunches launches{code, session};
  Holdups holdups{session.tracer};
  // Streams that are being captured into graphs. Using the counters would break a capture.
  std::atomic<int> captures = 0;
  // Calls in progress that may queue work which waits. Nothing may be counted around them.
  std::atomic<int> waiting_calls = 0;
  std::atomic<uint64_t> transfers_begun = 0;
  std::atomic<uint64_t> transfers_queued = 0;
  std::atomic<int> contexts = 0;
  // There have been several contexts, or the program has made a call that Ridge does not know as
  // safe.
  std::atomic<bool> is_shared = false;
  std::atomic<bool> has_user_objects = false;
  std::atomic<uint64_t> unloaded_modules = 0;
  std::atomic<uint64_t> destroyed_streams = 0;
  std::mutex hosts_mutex;
  std::map<std::string, MetricHost> hosts;  // By chip.
};

}  // namespace ridge::collector::cuda
