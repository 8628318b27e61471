#pragma once

#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/guest.hpp"
#include "core/threads.hpp"
#include "cuda/api/api.hpp"
#include "cuda/api/call_kinds.hpp"
#include "cuda/api/driver_calls.hpp"
#include "cuda/counters/context.hpp"
#include "cuda/counters/graph_launcher.hpp"
#include "cuda/counters/services.hpp"

namespace ridge::collector::cuda {

// What a profile adds to the guest. It looks at each call of the driver that matters to counting,
// and hands it to the part that deals with it.
class Profiler {
 public:
  // Throws Error.
  Profiler(Tracer& tracer, const Driver& driver, const Cupti& cupti)
      : kinds_(cupti), services_{Session(tracer), driver, cupti} {}

  // Enables its callbacks, and does in the background what the first counted launch would wait for.
  void Start(CUpti_SubscriberHandle subscriber);
  void OnResource(CUpti_CallbackId id, const CUpti_ResourceData& data);
  void OnCall(CUpti_CallbackId id, const CUpti_CallbackData& data);
  void Tick();
  // Records all counted launches. `Finish` follows once the others have come.
  void StopCounting(Departure reason);
  void Finish();

  Recorder& GetRecorder() { return services_.session.recorder; }
  ExpectedLaunches& Launches() { return services_.launches; }

 private:
  struct Place {
    Place(Services& services, CUcontext handle)
        : context(services, handle), graphs(services, context, handle) {}
    Context context;
    GraphLauncher graphs;
  };

  void WarmUp();
  void OnEntry(const DriverCall& call, const CUpti_CallbackData& data, int64_t begin_ns);
  void OnExit(const DriverCall& call, const CUpti_CallbackData& data);
  void BeginLaunch(const DriverCall& call, const CUpti_CallbackData& data, int64_t begin_ns);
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
  Services services_;
  const ThreadSet threads_at_start_ = OtherThreadsOfProgram();
  std::shared_future<void> warm_up_;
  std::atomic<bool> finished_ = false;

  std::mutex places_mutex_;
  std::map<CUcontext, std::unique_ptr<Place>> places_;
  std::vector<std::unique_ptr<Place>> destroyed_;  // Late activity records still refer to them.
};

}  // namespace ridge::collector::cuda
