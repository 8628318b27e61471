// The collector's life in the program's process: the driver starts it from within cuInit.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <memory>
#include <thread>

#include <dlfcn.h>
#include <unistd.h>

#include "core/background.hpp"
#include "core/session.hpp"
#include "cuda/collector.hpp"
#include "preload/hooks.hpp"

namespace ridge::collector::cuda {
namespace {

using namespace std::chrono_literals;

void RenewExitHandler();

struct Guest {
  explicit Guest(Session& started_session) : session(started_session) {}

  Session& session;
  const pid_t process = getpid();
  const Driver driver = Driver::Load();
  const Cupti cupti = Cupti::Load({session.settings.vendor_library});
  Collector collector{session, driver, cupti, RenewExitHandler};
  Ticker ticker;
  std::shared_future<void> warm_up;
  std::atomic<bool> hard_exit_requested = false;
  std::atomic<bool> finished = false;
};

// Never destroyed.
Guest* guest = nullptr;

// A forked child inherits the handlers, but neither the threads nor the GPU.
bool IsGuestHere() { return guest && guest->process == getpid(); }

template <typename Action>
void Guarded(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    guest->session.status->ReportProblem(error.what());
  }
}

void Finish(Context::Ending ending) {
  if (!IsGuestHere()) return;
  Guarded([&] {
    guest->ticker.Stop();
    if (guest->warm_up.valid()) guest->warm_up.wait();
    guest->collector.Finish(ending);
  });
  guest->finished = true;
}

void FinishAtExit() { Finish(Context::Ending::kProcessExits); }

// Exit handlers run last in, first out, and CUPTI adds its own whenever it loads more of itself.
// Ours needs CUPTI, so it is registered again after each such step.
void RenewExitHandler() { std::atexit(FinishAtExit); }

// Only what a signal handler may do; the ticker does the work.
void FinishBeforeHardExit() {
  if (!IsGuestHere()) return;
  guest->hard_exit_requested = true;
  for (int waited = 0; !guest->finished && waited < 300; ++waited)
    std::this_thread::sleep_for(10ms);
}

// No exit handler may run while CUPTI is loading, and a thread's objects are destroyed before any.
struct WarmUpJoiner {
  ~WarmUpJoiner() {
    if (IsGuestHere() && guest->warm_up.valid()) guest->warm_up.wait();
  }
};

void Start(Session& session) {
  const MakingOwnThreads cuptis_too;
  guest = new Guest(session);
  RenewExitHandler();
  if (session.status->gate == record::Gate::kOpen) {
    thread_local const WarmUpJoiner joiner;
    guest->warm_up = InBackground([] { Guarded([] { guest->collector.WarmUp(); }); });
  }
  guest->ticker.Start(100ms, [] {
    if (guest->hard_exit_requested) FinishAtExit();
    Guarded([] { guest->collector.Tick(); });
  });
  if (auto* hooks = static_cast<PreloadHooks*>(dlsym(RTLD_DEFAULT, kPreloadHooksSymbol))) {
    *hooks = {FinishBeforeHardExit, [] { Finish(Context::Ending::kOtherProfiler); }};
  }
}

void Inject(const char* folder) {
  const std::shared_ptr<record::LiveStatus> status = record::MapLiveStatus(folder);
  try {
    Start(*new Session(folder, status));
  } catch (const std::exception& error) {
    status->ReportProblem(Format("cannot record process {}: {}", getpid(), error.what()));
  }
}

}  // namespace
}  // namespace ridge::collector::cuda

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic_flag started;
  const char* folder = std::getenv(ridge::record::kSessionVariable);
  try {
    if (folder && !started.test_and_set()) ridge::collector::cuda::Inject(folder);
  } catch (const std::exception&) {
    // The launcher has ended, so there is nobody to record for.
  }
  return 1;
}
