#include "collect/timer/timer_schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace ridge::collect {
namespace {

using record::Pace;
using record::TimerOrder;

constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kSecond = 1000 * kMillisecond;
// A guest sends the records of its kernels within this time.
constexpr int64_t kRecordDelayNs = 150 * kMillisecond;
constexpr double kSamplesForWatching = 20'000;
constexpr TimerOrder kWatch{};
constexpr TimerOrder kCoarse{.pace = Pace::kCoarse, .pass = 1};

}  // namespace

void TimerSchedule::Follow(const Stretch& stretch) {
  constexpr size_t kMostStretches = 16;
  if (stretch.since_ns == 0) return;
  if (stretches_.empty() || stretches_.back().since_ns != stretch.since_ns) {
    // Its end was missed, so only its beginning is sure.
    if (!stretches_.empty() && stretches_.back().until_ns == 0) stretches_.pop_back();
    if (stretches_.size() == kMostStretches) stretches_.pop_front();
    stretches_.emplace_back();
  }
  stretches_.back() = stretch;
}

bool TimerSchedule::IsSampledFinely(int64_t begin_ns, int64_t duration_ns) const {
  return std::ranges::any_of(stretches_, [&](const Stretch& stretch) {
    const int64_t until_ns = stretch.until_ns == 0 ? INT64_MAX : stretch.until_ns;
    const int64_t inside_ns =
        std::min(begin_ns + duration_ns, until_ns) - std::max(begin_ns, stretch.since_ns);
    const bool is_whole_in_burst = stretch.order.pace == Pace::kBurst && inside_ns == duration_ns;
    return stretch.order.pass == 0 &&
           (is_whole_in_burst || inside_ns >= 8 * stretch.order.IntervalNs());
  });
}

void TimerSchedule::AddKernel(uint32_t name, uint32_t shape, int64_t begin_ns,
                              int64_t duration_ns) {
  constexpr size_t kMostShapes = 1 << 15;
  constexpr uint64_t kLaunchesOfRepeatedShape = 4;
  if (duration_ns <= 0) return;
  const auto length_ns = static_cast<double>(duration_ns);
  last_kernel_ns_ = std::max(last_kernel_ns_, begin_ns + duration_ns);
  const auto [kernel, is_new] = by_length_.try_emplace(name);
  if (is_new) {
    last_new_kernel_ns_ = last_kernel_ns_;
    settled_work_ns_ = 0;
    settled_launches_ = 0;
  }
  settled_work_ns_ += length_ns;
  ++settled_launches_;
  time_by_length_[std::min(static_cast<size_t>(4 * std::log2(length_ns)),
                           time_by_length_.size() - 1)] += length_ns;

  if (by_shape_.size() == kMostShapes) by_shape_.clear();
  Kind& of_length = kernel->second[static_cast<int>(std::bit_width(uint64_t(duration_ns)))];
  Kind& of_shape = by_shape_[uint64_t{name} << 32 | shape];
  (++of_shape.launches >= kLaunchesOfRepeatedShape ? of_shape : of_length).recent_ns += length_ns;
  if (!(of_shape.is_sampled && of_length.is_sampled) && IsSampledFinely(begin_ns, duration_ns))
    of_shape.is_sampled = of_length.is_sampled = true;
}

double TimerSchedule::UnsampledShare() const {
  double all_ns = 0;
  double unsampled_ns = 0;
  const auto add = [&](const auto& kinds) {
    for (const auto& [key, kind] : kinds) {
      all_ns += kind.recent_ns;
      if (!kind.is_sampled) unsampled_ns += kind.recent_ns;
    }
  };
  add(by_shape_);
  for (const auto& [name, kinds] : by_length_) add(kinds);
  return all_ns > 0 ? unsampled_ns / all_ns : 0;
}

void TimerSchedule::Forget() {
  for (auto& [key, kind] : by_shape_) kind.recent_ns /= 2;
  for (auto& [name, kinds] : by_length_) {
    for (auto& [length, kind] : kinds) kind.recent_ns /= 2;
  }
  for (double& time_ns : time_by_length_) time_ns /= 2;
}

// A change of pace leaves 0.3 s unsampled, so the program should be in a loop that will outlast it.
bool TimerSchedule::HasSettled(int64_t now_ns) const {
  const bool is_quiet = last_kernel_ns_ - last_new_kernel_ns_ >= 100 * kMillisecond ||
                        now_ns - last_new_kernel_ns_ >= 3 * kRecordDelayNs;
  return is_quiet && (settled_work_ns_ >= 20 * kMillisecond || settled_launches_ >= 500);
}

// A finer burst is shorter, so it is only as fine as all but a tenth of the time needs.
TimerOrder TimerSchedule::Burst(size_t pass) const {
  double left_ns = std::reduce(time_by_length_.begin(), time_by_length_.end()) / 10;
  size_t step = 0;
  while (step + 1 < time_by_length_.size() && (left_ns -= time_by_length_[step]) > 0) ++step;
  const double short_ns = std::exp2(static_cast<double>(step) / 4);
  const double interval_ns = std::max(std::min(short_ns / 2.5, 16'000.0), short_ns / 8);
  const double microseconds = std::clamp(std::floor(interval_ns / 1000), 3.0, 100.0);
  return {1000 * static_cast<uint32_t>(microseconds), Pace::kBurst, static_cast<uint8_t>(pass)};
}

// A series has bursts of the first pass until nearly all work is sampled, and then one of those
// after the second.
TimerOrder TimerSchedule::AfterBurst(int64_t now_ns) {
  constexpr size_t kLongestSeries = 10;
  const double unsampled = UnsampledShare();
  Forget();
  const size_t fewest = series_ == 0 ? 2 : 1;
  if (order_.pass == 0 && allowance_ > 0) {
    ++bursts_in_row_;
    if (bursts_in_row_ < fewest || (unsampled > 0.03 && bursts_in_row_ < kLongestSeries))
      return order_;
    if (passes_ > 2) return Burst(2 + series_ % (passes_ - 2));
  }
  bursts_in_row_ = 0;
  ++series_;
  series_end_ns_ = now_ns;
  unsampled_after_series_ = unsampled;
  return kCoarse;
}

TimerOrder TimerSchedule::BetweenBursts(int64_t now_ns) {
  if (now_ns < next_look_ns_) return order_;
  next_look_ns_ = now_ns + kSecond / 2;
  const double unsampled = UnsampledShare();
  Forget();
  const int64_t period_ns = std::min<int64_t>(4 * static_cast<int64_t>(series_), 30) * kSecond;
  const bool is_due =
      now_ns - series_end_ns_ >= period_ns || unsampled > unsampled_after_series_ + 0.1;
  return is_due && allowance_ > kSamplesForWatching ? Burst(0) : kCoarse;
}

void TimerSchedule::Earn(int64_t now_ns) {
  constexpr double kSamplesPerSecond = 2500;
  constexpr double kMostSaved = 60'000;
  allowance_ += kSamplesPerSecond * static_cast<double>(now_ns - decided_ns_) / kSecond;
  for (const auto& [order, since_ns, until_ns] : stretches_) {
    const int64_t sampled_ns =
        std::min(until_ns == 0 ? now_ns : until_ns, now_ns) - std::max(since_ns, decided_ns_);
    if (sampled_ns > 0)
      allowance_ -= static_cast<double>(sampled_ns) / static_cast<double>(order.IntervalNs());
  }
  allowance_ = std::min(allowance_, kMostSaved);
  decided_ns_ = now_ns;
}

TimerOrder TimerSchedule::Decide(int64_t now_ns) {
  Earn(now_ns);
  TimerOrder next = order_;
  if (now_ns - std::max(last_kernel_ns_, ordered_ns_) > 2 * kSecond && order_ != kWatch) {
    // What comes after a rest may be new, and brief.
    settled_work_ns_ = 0;
    settled_launches_ = 0;
    next = allowance_ > kSamplesForWatching ? kWatch : kCoarse;
  } else if (order_.pace == Pace::kBurst) {
    const auto taken = std::ranges::find_if(stretches_, [&](const Stretch& stretch) {
      return stretch.order == order_ && stretch.until_ns > ordered_ns_;
    });
    if (taken != stretches_.end() && now_ns - taken->until_ns > kRecordDelayNs) {
      next = AfterBurst(now_ns);
      ordered_ns_ = now_ns;
    }
  } else if (order_.pace == Pace::kCoarse) {
    next = BetweenBursts(now_ns);
  } else if (HasSettled(now_ns) || (allowance_ < kSamplesForWatching && settled_launches_ > 0)) {
    next = allowance_ > 0 ? Burst(0) : kCoarse;
  } else if (allowance_ <= 0) {
    next = kCoarse;
  }
  if (next != order_) ordered_ns_ = now_ns;
  return order_ = next;
}

}  // namespace ridge::collect
