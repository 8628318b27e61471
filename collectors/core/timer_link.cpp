#include "core/timer_link.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace ridge::collector {
namespace {

using record::TimerState;

// Returns how long that took.
int64_t WaitWhile(int64_t patience_ns, const auto& holds) {
  if (!holds()) return 0;
  const int64_t begin_ns = record::SteadyNanoseconds();
  int64_t waited_ns = 0;
  while (waited_ns < patience_ns && holds()) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    waited_ns = record::SteadyNanoseconds() - begin_ns;
  }
  return waited_ns;
}

}  // namespace

TimerLink::TimerLink(Session& session, int32_t gpu, uint64_t address)
    : status_(session.status->timer),
      slot_(session.settings.timer_passes.empty() ? nullptr
                                                  : session.status->timer.SlotOf(address)),
      user_(record::TimerSlot::UserOf(getpid(), gpu)),
      address_(address) {}

void TimerLink::BeforeLaunch(const Candidate& candidate) {
  if (!slot_) return;
  NoteWork();
  const bool is_first = candidate.launch.number == 1;
  if (is_first) slot_->user = user_;
  // A program with more kernels than this has a loop, in which they come again.
  const int most_awaited = candidate.kernel->is_stock ? 4 : 16;
  const bool is_awaited = is_first && ++kernels_ <= most_awaited;
  if (turns_) return;
  if (std::exchange(has_returned_, false) || is_awaited) AwaitSampling(patience_ns_);
  const record::TimerOrder order = slot_->order;
  if (order.pace != record::Pace::kWatch) return;
  // Several that come only once could not be told apart within a sample.
  if (is_awaited && kernels_ > 1 && slot_->state == TimerState::kSampling)
    std::this_thread::sleep_for(std::chrono::nanoseconds(3 * order.IntervalNs()));
  if (patience_for_repeats_ns_ <= 0) return;

  constexpr size_t kMostKinds = 4096;
  if (was_watched_.size() == kMostKinds) was_watched_.clear();
  const record::Launch& launch = candidate.launch;
  const auto [kind, is_new] = was_watched_.try_emplace(
      (uint64_t{launch.kernel} << 32 | launch.shape) ^ launch.arguments_hash);
  if (kind->second) return;
  if (!is_new) AwaitSampling(patience_for_repeats_ns_);
  kind->second = slot_->state == TimerState::kSampling;
}

void TimerLink::AwaitSampling(int64_t& patience_ns) const {
  patience_ns -= WaitWhile(patience_ns, [&] {
    NoteWork();
    const TimerState state = slot_->state;
    return !status_.is_over && (state == TimerState::kStarting || state == TimerState::kAsleep);
  });
}

void TimerLink::TakeCounters(const std::function<void()>& meanwhile) {
  constexpr int64_t kLongestHandoverNs = 2'000'000'000;
  if (turns_) return;
  turns_.emplace(address_).Want();
  meanwhile();
  WaitWhile(kLongestHandoverNs, [&] { return turns_->IsWithOtherTimer(); });
}

void TimerLink::ReturnCounters() {
  if (!turns_) return;
  has_returned_ = true;
  turns_.reset();
  // It looks every 2 ms whether they are free.
  if (slot_) WaitWhile(5'000'000, [&] { return slot_->state == TimerState::kAway; });
}

}  // namespace ridge::collector
