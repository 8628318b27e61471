// The driver starts the collector from within cuInit, for `ridge profile` or for `ridge trace`.

#include <atomic>
#include <cstdlib>
#include <future>
#include <memory>

#include <dlfcn.h>
#include <unistd.h>

#include "core/background.hpp"
#include "core/guest.hpp"
#include "core/session.hpp"
#include "cuda/collector.hpp"
#include "cuda/trace_guest.hpp"
#include "preload/hooks.hpp"

namespace ridge::collector::cuda {
namespace {

// Exit handlers run last in, first out, and CUPTI adds its own whenever it loads more of itself.
// Ours needs CUPTI, so it is registered again after each such step.
void RenewExitHandler() {
  std::atexit([] { FinishGuest(Departure::kProcessExits); });
}

class ProfileGuest final : public Guest {
 public:
  explicit ProfileGuest(Session& session) : session_(session) {
    if (!session.tracer.IsOpen()) return;
    thread_local const WarmUpJoiner joiner{*this};
    warm_up_ = InBackground([this] { collector_.WarmUp(); });
  }

  void Tick() override { collector_.Tick(); }

  void Finish(Departure reason) override {
    AwaitWarmUp();
    collector_.Finish(reason == Departure::kOtherProfiler ? Context::Ending::kOtherProfiler
                                                          : Context::Ending::kProcessExits);
  }

  void ReportProblem(std::string_view message) override { session_.status->ReportProblem(message); }

 private:
  // No exit handler may run while CUPTI is loading, and a thread's objects are destroyed before
  // any.
  struct WarmUpJoiner {
    const ProfileGuest& guest;
    ~WarmUpJoiner() {
      if (IsGuestHere()) guest.AwaitWarmUp();
    }
  };

  void AwaitWarmUp() const {
    if (warm_up_.valid()) warm_up_.wait();
  }

  Session& session_;
  const Driver driver_ = Driver::Load();
  const Cupti cupti_ = Cupti::Load({session_.settings.vendor_library});
  Collector collector_{session_, driver_, cupti_, RenewExitHandler};
  std::shared_future<void> warm_up_;
};

template <typename Kind, typename Argument>
void Start(Argument& argument) {
  const MakingOwnThreads cuptis_too;
  Host(*new Kind(argument));
  RenewExitHandler();
  if (auto* hooks = static_cast<PreloadHooks*>(dlsym(RTLD_DEFAULT, kPreloadHooksSymbol))) {
    *hooks = {FinishGuestBeforeHardExit, [] { FinishGuest(Departure::kOtherProfiler); }};
  }
}

void StartProfiling(Tracer& tracer) {
  try {
    Start<ProfileGuest>(*new Session(tracer));
  } catch (const std::exception& error) {
    tracer.Status().ReportProblem(Format("cannot record process {}: {}", getpid(), error.what()));
  }
}

void StartTracing(Tracer& tracer) {
  try {
    Start<TraceGuest>(tracer);
  } catch (const std::exception& error) {
    tracer.AddNote("cuda_not_traced", Format("CUDA was not traced: {}.", error.what()));
  }
}

void Inject() {
  Tracer* tracer = Tracer::Get();
  if (tracer) (tracer->Settings().profiles ? StartProfiling : StartTracing)(*tracer);
}

}  // namespace
}  // namespace ridge::collector::cuda

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic_flag started;
  try {
    if (!started.test_and_set()) ridge::collector::cuda::Inject();
  } catch (const std::exception&) {
    // The launcher has ended, so there is nobody to record for.
  }
  return 1;
}
