#include "core/guest.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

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

}  // namespace

void Host(Guest& guest) {
  the_stay = new Stay{guest};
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

// The ticker does the work.
void FinishGuestBeforeHardExit() {
  if (!IsGuestHere()) return;
  Stay& stay = *the_stay;
  stay.hard_exit_requested = true;
  for (int waited = 0; !stay.has_finished && waited < 300; ++waited) {
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace ridge::collector
