#include "rocm/counters/counting_switch.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace ridge::collector::rocm {
namespace {

using namespace std::chrono_literals;

// A change is given up when no launch has ended for this long.
constexpr auto kPatience = 1s;
constexpr auto kUrgentPatience = 10s;

// After reporting a launch's end, the SDK tells its barriers and only then takes the launch off
// its list. A barrier made in between would wait for ever.
constexpr auto kSettling = 1ms;

}  // namespace

CountingSwitch::CountingSwitch(const Sdk& sdk, abi::Id context, Session& session)
    : sdk_(sdk), context_(context), session_(session) {
  sdk_.Check(Switch(true), "start counting");
  sdk_.Check(Switch(false), "stop counting");
}

void CountingSwitch::BeginLaunch(Need need) {
  if (std::exchange(is_launching_, true)) return;
  const bool on = need == Need::kOn;
  abi::Status status = abi::kSuccess;
  std::unique_lock lock(mutex_);
  switched_.wait(lock, [&] { return !is_switching_; });
  if (on != is_on_ && !is_frozen_ && (IsIdle() || IsWorthWaiting(need))) {
    is_switching_ = true;
    if (!disturbance_) disturbance_ = session_.tracer.OpenDisturbance();
    if (AwaitIdle(need, lock)) {
      std::this_thread::sleep_until(last_end_ + kSettling);
      status = Switch(on);
      is_frozen_ = status != abi::kSuccess;
    } else {
      GiveUp(need);
    }
    if (!is_on_) session_.tracer.CloseRange(std::exchange(disturbance_, 0));
    is_switching_ = false;
    switched_.notify_all();
  }
  ++launching_;
  if (status != abi::kSuccess) sdk_.Check(status, on ? "start counting" : "stop counting");
}

bool CountingSwitch::IsWorthWaiting(Need need) const {
  if (need == Need::kOffUrgently) return !obstacle_ || obstacle_->need != need;
  return !obstacle_ && Clock::now() >= next_wait_;
}

// No launch is added meanwhile, so this ends.
bool CountingSwitch::AwaitIdle(Need need, std::unique_lock<std::mutex>& lock) {
  const Clock::time_point start = Clock::now();
  const Clock::duration patience = need == Need::kOffUrgently ? kUrgentPatience : kPatience;
  while (!IsIdle()) {
    const Clock::time_point deadline = std::max(start, last_end_) + patience;
    if (Clock::now() >= deadline) return false;
    progressed_.wait_until(lock, deadline);
  }
  return true;
}

void CountingSwitch::GiveUp(Need need) {
  if (!in_flight_.empty()) {
    const auto& [dispatch_id, flight] = *in_flight_.begin();
    obstacle_ = {dispatch_id, flight, need, Clock::now()};
  }
  next_wait_ = Clock::now() + std::exchange(respite_, std::min<Clock::duration>(2 * respite_, 1h));
  session_.recorder.AddNote(
      "counting_deferred",
      need == Need::kOn ? "Some launches were only timed, as counting cannot start until the "
                          "launches before have ended."
                        : "Some launches ran one at a time without need, as counting cannot stop "
                          "until the launches before have ended.");
}

abi::Status CountingSwitch::Switch(bool on) {
  const abi::Status status = on ? sdk_.start_context(context_) : sdk_.stop_context(context_);
  is_on_ = on && status == abi::kSuccess;
  return status;
}

void CountingSwitch::OnEnqueue(const abi::DispatchInfo& dispatch, bool is_collective) {
  const std::lock_guard lock(mutex_);
  in_flight_[dispatch.dispatch_id] = {dispatch.queue_id, is_collective};
  if (obstacle_ && obstacle_->flight.queue != dispatch.queue_id) obstacle_->is_overtaken = true;
}

void CountingSwitch::EndLaunch() {
  if (!std::exchange(is_launching_, false)) return;
  const std::lock_guard lock(mutex_);
  --launching_;
  if (IsIdle()) progressed_.notify_one();
}

void CountingSwitch::OnCompletion(const abi::TracedDispatch& dispatch) {
  const std::lock_guard lock(mutex_);
  in_flight_.erase(dispatch.dispatch_info.dispatch_id);
  last_end_ = Clock::now();
  if (IsIdle()) progressed_.notify_one();
  if (!obstacle_ || obstacle_->dispatch_id != dispatch.dispatch_info.dispatch_id) return;

  // It ran while launches were held up, and ended as soon as one was let go beside it.
  const Obstacle obstacle = *std::exchange(obstacle_, std::nullopt);
  const std::chrono::nanoseconds duration(dispatch.end_timestamp - dispatch.start_timestamp);
  const bool awaited_later_launch =
      obstacle.is_overtaken && 2 * duration > kPatience && last_end_ - obstacle.given_up_at < 100ms;
  if (!awaited_later_launch || is_on_ || obstacle.flight.is_collective) return;
  is_frozen_ = true;
  session_.recorder.AddNote(
      "counting_stopped",
      "A kernel seemed to wait for a later one, and would never end under the "
      "counters. From then on, launches were only timed.");
}

}  // namespace ridge::collector::rocm
