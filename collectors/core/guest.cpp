#include "core/guest.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include <dlfcn.h>
#include <unistd.h>

#include "core/background.hpp"

namespace ridge::collector {
namespace {

using namespace std::chrono_literals;

struct Stay {
  Guest& guest;
  const pid_t process = getpid();
  Ticker ticker;
  std::timed_mutex mutex;
  std::atomic<bool> hard_exit_requested = false;
  std::atomic<bool> is_finishing = false;
  std::atomic<bool> has_finished = false;
};

// Never destroyed.
std::atomic<Stay*> the_stay = nullptr;

template <typename Action>
void Guarded(Guest& guest, Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    guest.ReportProblem(error.what());
  }
}

void Tick() {
  Stay& stay = *the_stay;
  if (stay.hard_exit_requested) FinishGuest(Departure::kProcessExits);
  const std::lock_guard lock(stay.mutex);
  if (!stay.is_finishing) Guarded(stay.guest, [&] { stay.guest.Tick(); });
}

// The process has one hook, so each library's calls that of the one before.
void (*earlier_hook)() = nullptr;

// A signal handler may call it, so the ticker does the work.
void FinishBeforeHardExit() {
  if (earlier_hook) earlier_hook();
  if (!IsGuestHere()) return;
  Stay& stay = *the_stay;
  stay.hard_exit_requested = true;
  for (int waited = 0; !stay.has_finished && waited < 300; ++waited) {
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace

PreloadHooks* FindPreloadHooks() {
  return static_cast<PreloadHooks*>(dlsym(RTLD_DEFAULT, kPreloadHooksSymbol));
}

void Host(Guest& guest) {
  const bool is_hooked = the_stay.exchange(new Stay{guest}) != nullptr;  // Before a fork.
  if (PreloadHooks* hooks = is_hooked ? nullptr : FindPreloadHooks())
    earlier_hook = std::exchange(hooks->before_hard_exit, FinishBeforeHardExit);
  the_stay.load()->ticker.Start(100ms, Tick);
}

bool IsGuestHere() { return the_stay && the_stay.load()->process == getpid(); }

void FinishGuest(Departure reason) {
  if (!IsGuestHere()) return;
  Stay& stay = *the_stay;
  stay.ticker.Stop();
  // Goes on without the lock if a tick is stuck behind a kernel that never ends.
  const std::unique_lock lock = LockOrGiveUp(stay.mutex);
  if (stay.is_finishing.exchange(true)) return;
  Guarded(stay.guest, [&] { stay.guest.Finish(reason); });
  stay.has_finished = true;
}

}  // namespace ridge::collector
