#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "core/session.hpp"
#include "cuda/activity/expected_launches.hpp"
#include "cuda/api/api.hpp"
#include "cuda/code/cubin.hpp"
#include "cuda/counters/holdups.hpp"
#include "cuda/counters/metric_host.hpp"
#include "cuda/pc_sampling/sample_sites.hpp"

namespace ridge::collector::cuda {

// What the contexts of a process share.
class Services {
 public:
  // Throws Error.
  Services(Tracer& tracer, const Driver& loaded_driver, const Cupti& loaded_cupti,
           void (*on_loaded)())
      : session(tracer), driver(loaded_driver), cupti(loaded_cupti), on_cupti_loaded(on_loaded) {}

  // The first call takes a tenth of a second and 110 MiB. Throws Error.
  MetricHost& HostFor(const std::string& chip) {
    const std::lock_guard lock(hosts_mutex_);
    return hosts_.try_emplace(chip, cupti, chip, session.settings.plan).first->second;
  }

  Session session;
  const Driver& driver;
  const Cupti& cupti;
  // To be called after a first use of one of CUPTI's parts.
  void (*const on_cupti_loaded)();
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

 private:
  std::mutex hosts_mutex_;
  std::map<std::string, MetricHost> hosts_;
};

}  // namespace ridge::collector::cuda
