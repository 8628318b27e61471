#include "cuda/timer/gpu_timer.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "core/counter_bank.hpp"

namespace ridge::collector::cuda {
namespace {

using namespace std::chrono_literals;
using record::Pace;
using record::SteadyNanoseconds;
using record::TimerOrder;
using record::TimerState;

constexpr auto kNap = 250us;
// After this long without a call or activity, the GPU is taken to be idle.
constexpr int64_t kIdleNs = 250'000'000;
// After this long without a call, it makes way for another timer.
constexpr int64_t kGivingWayNs = 1'000'000'000;

// With CUPTI's own 160 MiB, the launcher stays under 500.
size_t MemoryForEach(const record::TimerStatus& status) {
  constexpr size_t kAll = size_t{280} << 20;
  constexpr size_t kLeast = size_t{70} << 20;
  const size_t gpus =
      std::ranges::count_if(status.slots, [](const auto& slot) { return slot.address != 0; });
  return std::max(kAll / gpus, kLeast);
}

}  // namespace

void GpuTimer::Run() {
  for (auto pause = 50ms; !needs_.status.is_over;) {
    try {
      Step();
    } catch (const CountersBusy& error) {
      // A guest that ends still holds them for a moment, but makes no more calls.
      const uint32_t calls = slot_.calls;
      Release();
      Pause(pause);
      pause = std::min(2 * pause, 5000ms);
      if (slot_.calls != calls || (calls > 0 && !was_wanted_))
        Note("counters_busy", Format("Launches were only timed while {}.", error.what()));
      slot_.has_unwritten = false;
    } catch (const std::exception& error) {
      Release();
      slot_.state = TimerState::kGone;
      while (slot_.calls == 0 && !needs_.status.is_over) Pause(1ms);
      if (slot_.calls > 0)
        Note("counters_unavailable", Format("Launches were only timed, as {}.", error.what()));
      slot_.has_unwritten = false;
      return;
    }
  }
  NoteOtherTimer();
  Release();
  slot_.has_unwritten = false;
}

// The launcher waits meanwhile, as a note may follow.
void GpuTimer::Pause(std::chrono::milliseconds length) {
  slot_.has_unwritten = true;
  for (; length > 0ms && !needs_.status.is_over; length -= 1ms) std::this_thread::sleep_for(1ms);
}

void GpuTimer::Step() {
  if (ShouldRest()) {
    Release(TimerState::kAsleep);
    slot_.has_unwritten = false;
    return std::this_thread::sleep_for(1ms);
  }
  if (!TakeTurn()) return std::this_thread::sleep_for(2ms);
  if (!sampler_) {
    slot_.state = TimerState::kStarting;
    sampler_.emplace(needs_.driver, needs_.cupti, device_, needs_.settings.timer_passes);
    return;
  }
  const TimerOrder order = slot_.order;
  if (order != configured_ || has_lost_samples_) return Configure(order);
  if (order.pace != Pace::kCoarse && !HasWork()) {
    slot_.state = TimerState::kAsleep;
    return std::this_thread::sleep_for(kNap);
  }
  order.pace == Pace::kBurst ? TakeBurst() : KeepSampling();
}

bool GpuTimer::TakeTurn() {
  // Taken before it is known to be unwanted, as a guest does the reverse.
  const bool is_free = !turns_.IsWanted() && turns_.TakeForTimer();
  const bool has_turn = is_free && !turns_.IsWanted();
  slot_.has_unwritten = !has_turn;
  turns_.SetAsking(!has_turn && slot_.calls > 0 && QuietNs() < kGivingWayNs);
  if (has_turn) return true;
  was_wanted_ |= turns_.IsWanted();
  NoteOtherTimer();
  const bool is_second = !turns_.IsWanted() && turns_.IsWithOtherTimer();
  Release(is_second ? TimerState::kSecond : TimerState::kAway);
  return false;
}

void GpuTimer::NoteOtherTimer() {
  const uint32_t calls = slot_.calls;
  if (std::exchange(calls_, calls) != calls && !turns_.IsWanted() && turns_.IsWithOtherTimer()) {
    Note("counters_busy",
         "Another rank or Ridge was sampling the same GPU, so some launches have no samples.");
  }
}

void GpuTimer::Configure(TimerOrder order) {
  // A guest that has just given the counters back waits for whatever comes next.
  const bool is_awaited = order.pace == Pace::kWatch || !configured_;
  slot_.state = is_awaited ? TimerState::kStarting : TimerState::kAway;
  has_lost_samples_ = false;
  next_image_ = 0;
  sampler_->Configure({.pass = order.pass,
                       .interval_ns = order.IntervalNs(),
                       .images = order.pace == Pace::kBurst ? 1U : 2U,
                       .memory_bytes = MemoryForEach(needs_.status)});
  configured_ = order;
}

void GpuTimer::Release(TimerState state) {
  slot_.state = state;
  if (evaluation_.valid()) std::exchange(evaluation_, {}).wait();
  if (slot_.until_ns == 0) slot_.until_ns = SteadyNanoseconds();
  if (sampler_) sampler_->Release();
  configured_.reset();
  turns_.GiveUp();
}

int64_t GpuTimer::QuietNs() {
  const uint32_t calls = slot_.calls;
  if (std::exchange(quiet_at_calls_, calls) != calls) quiet_since_ns_ = SteadyNanoseconds();
  return SteadyNanoseconds() - quiet_since_ns_;
}

// Others may want the counters, but taking them again leaves 0.3 s unsampled.
bool GpuTimer::ShouldRest() {
  constexpr int64_t kLongQuietNs = 30'000'000'000;
  const int64_t quiet_ns = QuietNs();
  if (quiet_ns > kLongQuietNs && SteadyNanoseconds() - last_activity_ns_ > kLongQuietNs)
    return true;
  return (quiet_ns > kGivingWayNs || slot_.calls == 0) && turns_.IsAskedFor();
}

bool GpuTimer::IsInterrupted() {
  return needs_.status.is_over || turns_.IsWanted() || slot_.order.load() != configured_ ||
         ShouldRest();
}

// A burst is too short to be spent on waiting, so it takes a call of this very moment, or a GPU
// that was at work when it was last seen.
bool GpuTimer::HasWork() {
  const int64_t now_ns = SteadyNanoseconds();
  const uint32_t calls = slot_.calls;
  const bool was_called = std::exchange(calls_, calls) != calls;
  const bool is_fresh = now_ns - std::exchange(last_look_ns_, now_ns) < 2'000'000;
  if (was_called) last_call_ns_ = now_ns;
  if (configured_->pace != Pace::kBurst)
    return now_ns - std::max<int64_t>(last_call_ns_, last_activity_ns_) < kIdleNs;
  return (was_called && is_fresh) || (was_busy_ && now_ns - last_call_ns_ > 20'000'000);
}

void GpuTimer::Start() {
  slot_.has_unwritten = true;
  sampler_->Start();
  decoded_until_ns_ = SteadyNanoseconds();
  slot_.since_ns = decoded_until_ns_;  // First, so that a reader can tell a half-made change.
  slot_.obeyed = *configured_;
  slot_.until_ns = 0;
  // The first sample is of no use.
  if (configured_->pace == Pace::kWatch)
    std::this_thread::sleep_for(std::chrono::nanoseconds(2 * configured_->IntervalNs()));
  slot_.state = TimerState::kSampling;
}

void GpuTimer::Stop() {
  slot_.state = configured_->pace == Pace::kWatch ? TimerState::kStarting : TimerState::kAway;
  slot_.until_ns = SteadyNanoseconds();
  sampler_->Stop();
  Decode();
}

void GpuTimer::TakeBurst() {
  constexpr int64_t kStoppingNs = 1'000'000;
  const int64_t length_ns =
      static_cast<int64_t>(sampler_->Capacity()) * configured_->IntervalNs() * 19 / 20;
  Start();
  std::this_thread::sleep_for(std::chrono::nanoseconds(length_ns - kStoppingNs));
  Stop();
  AwaitEvaluation();
}

// Samples go on coming while others are decoded. If they would soon be more than an image holds, it
// stops to catch up.
void GpuTimer::KeepSampling() {
  const auto interval_ns = static_cast<double>(configured_->IntervalNs());
  const double image_ns = static_cast<double>(sampler_->Capacity()) * interval_ns;
  const auto waiting_ns = [&] {
    return static_cast<double>(SteadyNanoseconds() - decoded_until_ns_);
  };
  const auto goes_on = [&] {
    return !IsInterrupted() && (configured_->pace == Pace::kCoarse || HasWork());
  };
  const auto is_evaluating = [&] {
    return evaluation_.valid() && evaluation_.wait_for(0s) != std::future_status::ready;
  };
  Start();
  while (!has_lost_samples_) {
    while (goes_on() && waiting_ns() < (is_evaluating() ? 0.85 : 0.6) * image_ns)
      std::this_thread::sleep_for(2 * kNap);
    const double decoding_ns = waiting_ns() / interval_ns * decoding_ns_;
    if (!goes_on() || is_evaluating() || decoding_ns > 0.8 * image_ns) break;
    Decode();
  }
  Stop();
  AwaitEvaluation();
}

void GpuTimer::Decode() {
  const size_t image = configured_->pace == Pace::kBurst ? 0 : next_image_++ % 2;
  const int64_t begin_ns = SteadyNanoseconds();
  const int64_t length_ns = begin_ns - std::exchange(decoded_until_ns_, begin_ns);
  if (!has_lost_samples_ && !sampler_->Decode(image)) {
    has_lost_samples_ = true;
    if (++losses_ == 3)
      Note("lost_samples", "The timer could not keep up, so fewer launches have samples.");
  }
  const int64_t samples = length_ns / configured_->IntervalNs();
  if (samples > 100)
    decoding_ns_ =
        static_cast<double>(SteadyNanoseconds() - begin_ns) / static_cast<double>(samples);

  if (evaluation_.valid()) evaluation_.get();
  evaluation_ = std::async(std::launch::async, [this, image] {
    for (record::Burst& burst : sampler_->Evaluate(image)) {
      int64_t end_ns = burst.begin_ns;
      for (size_t i = 0; i < burst.lengths_ns.size(); ++i) {
        end_ns += static_cast<int64_t>(burst.lengths_ns[i]);
        if (burst.ValuesOf(0)[i] > 0) last_activity_ns_ = end_ns;
      }
      was_busy_ = last_activity_ns_ == end_ns;
      burst.gpu = slot_.address;
      needs_.write(std::move(burst));
    }
  });
}

void GpuTimer::AwaitEvaluation() {
  evaluation_.get();
  slot_.has_unwritten = false;
}

void GpuTimer::Note(const char* code, const std::string& message) {
  if (noted_.insert(message).second) needs_.write({.notes = {{code, message}}});
}

}  // namespace ridge::collector::cuda
