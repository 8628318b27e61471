#include "analysis/program/range_sum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ridge::timeline {
namespace {

constexpr size_t kLongestSeries = 64;

// Bins grow by one factor, so that a first step that is far slower does not flatten the rest.
std::vector<DurationBin> HistogramOf(const RangeSum& sum) {
  constexpr double kMostBins = 10;
  constexpr double kNarrowestRatio = 1.02;
  const auto shortest = static_cast<double>(std::max<int64_t>(sum.min_ns, 1));
  const double spread = std::log(std::max(static_cast<double>(sum.max_ns) / shortest, 1.0));
  const double size = std::clamp(std::floor(spread / std::log(kNarrowestRatio)), 1.0, kMostBins);
  std::vector<DurationBin> bins(static_cast<size_t>(size));
  for (size_t i = 0; i < bins.size(); ++i) {
    bins[i] = {shortest * std::exp(spread * static_cast<double>(i) / size),
               shortest * std::exp(spread * static_cast<double>(i + 1) / size)};
  }
  for (const auto& [bin, ranges] : sum.durations.Bins()) {
    std::ranges::upper_bound(bins.begin(), bins.end() - 1, QuantileSketch::ValueOf(bin), {},
                             &DurationBin::to_ns)
        ->count += ranges;
  }
  return bins;
}

}  // namespace

void StepSeries::Add(const Event& step) {
  const bool is_whole = !(step.flags & kUnfinished);
  Append({.count = 1,
          .timed = is_whole,
          .begin_ns = step.begin_ns,
          .total_ns = is_whole ? static_cast<double>(step.duration_ns) : 0});
}

void StepSeries::Append(StepStretch step) {
  step.first = count_++;
  if (first_.size() < kLongestSeries) return first_.push_back(step);
  if (all_.empty()) all_ = first_;
  if (step.first % stride_ != 0) return all_.back().Absorb(step);
  if (all_.size() == kLongestSeries) {
    for (size_t i = 0; i < kLongestSeries / 2; ++i) (all_[i] = all_[2 * i]).Absorb(all_[2 * i + 1]);
    all_.resize(kLongestSeries / 2);
    stride_ *= 2;
  }
  all_.push_back(step);
}

void StepSeries::Absorb(const StepSeries& other) {
  first_.insert(first_.end(), other.first_.begin(), other.first_.end());
}

void StepSeries::Order() {
  if (first_.size() <= count_) return;
  std::vector<StepStretch> steps = std::exchange(*this, {}).first_;
  std::ranges::sort(steps, {}, &StepStretch::begin_ns);
  for (const StepStretch& step : steps) Append(step);
}

void StepSeries::Describe(int64_t origin_ns, Steps& steps) const {
  constexpr double kWarmUpSlowdown = 1.5;
  for (const StepStretch& step : first_) {
    if (step.total_ns <= kWarmUpSlowdown * steps.range.median_ns) break;
    ++steps.warm_up_count;
    steps.warm_up_ns += step.total_ns;
  }
  steps.course = all_.empty() ? first_ : all_;
  StepStretch whole;
  for (StepStretch& stretch : steps.course) {
    stretch.begin_ns -= origin_ns;
    whole.Absorb(stretch);
  }
  whole.timed -= steps.warm_up_count;
  whole.total_ns -= steps.warm_up_ns;
  steps.steady_mean_ns = whole.MeanNs();
}

void RangeSum::AddTrack(uint32_t track) {
  const auto place = std::ranges::lower_bound(tracks, track);
  if (place == tracks.end() || *place != track) tracks.insert(place, track);
}

void RangeSum::Add(const Event& range, uint32_t process) {
  AddTrack(range.track);
  is_operator = range.flags & kOperatorCall;
  if (count == 0) first_process = process;
  if (process == first_process) series.Add(range);
  repeats = repeats || (count > 0 && last_process == process);
  last_process = process;
  ++count;
  extent.Widen(range.begin_ns, range.End());
  total_ns += static_cast<double>(range.duration_ns);
  if (range.flags & kUnfinished) {
    unfinished_ns += static_cast<double>(range.duration_ns);
    return;
  }
  ++whole_count;
  durations.Add(static_cast<double>(std::max<int64_t>(range.duration_ns, 1)));
  min_ns = std::min(min_ns, range.duration_ns);
  if (range.duration_ns <= max_ns) return;
  max_ns = range.duration_ns;
  slowest_begin_ns = range.begin_ns;
}

void RangeSum::Absorb(const RangeSum& other) {
  if (count == 0) series = other.series;
  extent.Widen(other.extent.begin_ns, other.extent.end_ns);
  count += other.count;
  whole_count += other.whole_count;
  total_ns += other.total_ns;
  unfinished_ns += other.unfinished_ns;
  gpu_ns += other.gpu_ns;
  min_ns = std::min(min_ns, other.min_ns);
  if (other.max_ns > max_ns) slowest_begin_ns = other.slowest_begin_ns;
  max_ns = std::max(max_ns, other.max_ns);
  repeats = repeats || other.repeats;
  is_operator = other.is_operator;
  for (const uint32_t track : other.tracks) AddTrack(track);
  for (const auto& [bin, ranges] : other.durations.Bins()) durations.AddBin(bin, ranges);
}

RangeTotal RangeSum::ToTotal(std::string name, int64_t origin_ns) const {
  Total total{std::move(name), count, total_ns, NAN, count - whole_count, unfinished_ns};
  if (whole_count == 0) return {std::move(total), gpu_ns, NAN, NAN, NAN};
  const auto shortest = static_cast<double>(min_ns);
  const auto longest = static_cast<double>(max_ns);
  total.max_ns = longest;
  return {std::move(total),
          gpu_ns,
          shortest,
          std::clamp(durations.Quantile(0.5), shortest, longest),
          std::clamp(durations.Quantile(0.95), shortest, longest),
          slowest_begin_ns - origin_ns};
}

Steps RangeSum::ToSteps(std::string name, int64_t origin_ns) const {
  Steps steps{ToTotal(std::move(name), origin_ns), HistogramOf(*this)};
  series.Describe(origin_ns, steps);
  return steps;
}

}  // namespace ridge::timeline
