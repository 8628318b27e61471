#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/session.hpp"
#include "core/threads.hpp"
#include "cuda/api/api.hpp"
#include "cuda/api/call_kinds.hpp"
#include "cuda/api/driver_calls.hpp"
#include "cuda/counters/context.hpp"
#include "cuda/counters/graph_launcher.hpp"
#include "cuda/counters/services.hpp"

namespace ridge::collector::cuda {

// Listens to the driver's calls in one process, and hands each to the part that deals with it. It
// must never be destroyed, as callbacks can come until the process is gone.
class Collector {
 public:
  // Throws Error.
  Collector(Session& session, const Driver& driver, const Cupti& cupti, void (*on_cupti_loaded)());

  // Does ahead of time what the first counted launch would wait for.
  void WarmUp();
  // Writes out what has been recorded so far.
  void Tick();
  // Writes out everything, and records no more.
  void Finish(Context::Ending ending);

 private:
  struct Place {
    Place(Services& services, CUcontext handle)
        : context(services, handle), graphs(services, context, handle) {}
    Context context;
    GraphLauncher graphs;
  };

  static void CUPTIAPI OnCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                  const void* data);
  void OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data);
  void OnEntry(const DriverCall& call, const CUpti_CallbackData& data);
  void OnExit(const DriverCall& call, const CUpti_CallbackData& data);
  void BeginLaunch(const DriverCall& call, const CUpti_CallbackData& data);
  void BeginWaitingCall(Waiting waiting, const CUpti_CallbackData& data);
  void NoteMemory(const DriverCall& call);
  void NoteSharing(std::string reason);
  void FollowGraph(const DriverCall& call, CUcontext current);
  [[nodiscard]] bool IsOfOtherContext(CUstream stream, CUcontext current) const;
  [[nodiscard]] bool IsBeingCaptured(CUstream stream) const;

  // `handle` must be current.
  Place& PlaceOf(CUcontext handle);
  std::vector<Place*> Places();

  const CallKinds kinds_;
  CUpti_SubscriberHandle subscriber_;
  Services services_;
  const ThreadSet threads_at_start_ = OtherThreadsOfProgram();
  std::atomic<bool> finished_ = false;

  std::mutex places_mutex_;
  std::map<CUcontext, std::unique_ptr<Place>> places_;
  std::vector<std::unique_ptr<Place>> destroyed_;  // Late activity records still refer to them.
};

}  // namespace ridge::collector::cuda
