#include "analysis/compare/time_sums.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/moments.hpp"
#include "base/statistics.hpp"

namespace ridge {
namespace {

// The deviation of a launch that was not repeated often enough to show its own.
constexpr double kAssumedShare = 0.05;
constexpr double kAssumedNs = 500;
// The most of a change that warm-ups, and the one slowest launch, may explain.
constexpr double kMostForWarmUps = 2;
constexpr double kMostForAStray = 1.25;

bool ShowsSpread(const Moments& moments) { return moments.Count() >= kFewestLaunches; }

// The square of half the interval of a mean of `count` such values.
double SquaredReachOfMean(const Moments& moments, double count) {
  return std::pow(StudentFactor(count), 2) * moments.Variance() / count;
}

// The positions of the slow launches with which processes begin, if those are few and hardly any
// later launch is as slow.
std::vector<size_t> FindWarmUps(const Launches& launches, double median_ns) {
  std::map<std::tuple<int, int, int>, bool> is_warm;
  std::vector<size_t> warm_ups;
  size_t slow_later = 0;
  for (size_t i = 0; i < launches.Count(); ++i) {
    const Dispatch& dispatch = launches[i];
    bool& warm = is_warm[{dispatch.rank, dispatch.process, dispatch.gpu_id}];
    if (!(dispatch.duration_ns > 1.25 * median_ns)) {
      warm = true;
    } else if (warm) {
      ++slow_later;
    } else {
      warm_ups.push_back(i);
    }
  }
  const size_t count = launches.Count();
  const size_t processes = is_warm.size();
  const bool are_few = warm_ups.size() <= std::clamp(count / 10, processes, 3 * processes) &&
                       count > kFewestLaunches * processes;
  if (!are_few || slow_later > count / 20) warm_ups.clear();
  return warm_ups;
}

// A term as one side has it, with its share of that side's sum.
struct Part {
  const std::vector<double>& measured_ns;
  double share = 0;
  Moments moments;
  double greatest_ns = 0;

  Part(const TimeSum& sum, double total_ns)
      : measured_ns(sum.measured_ns), share(sum.weight * sum.steady_ns / total_ns) {
    for (const double duration_ns : measured_ns) {
      moments.Add(duration_ns);
      greatest_ns = std::max(greatest_ns, duration_ns);
    }
  }

  [[nodiscard]] double SquaredReach() const {
    if (ShowsSpread(moments))
      return SquaredReachOfMean(moments, moments.Count()) * std::pow(share / moments.Mean(), 2);
    const double deviation =
        kAssumedShare + (moments.Count() > 0 ? kAssumedNs / moments.Mean() : 0);
    return std::pow(StudentFactor(HUGE_VAL) * share * deviation, 2) /
           std::max(moments.Count(), 1.0);
  }

  // The share of the side's sum by which its slowest launch stands out.
  [[nodiscard]] double Stray() const {
    constexpr double kFewest = 10;
    if (moments.Count() < kFewest) return 0;
    return share * (greatest_ns / moments.Mean() - 1) / (moments.Count() - 1);
  }

  [[nodiscard]] double At(size_t position) const {
    return share * measured_ns[position % measured_ns.size()] / moments.Mean();
  }
};

// Launches of one shape may do different work, in the same order in both runs. That is no noise,
// and it cancels between launches at the same position.
double SquaredReachOf(const Part& before, const Part& after) {
  const double apart = before.SquaredReach() + after.SquaredReach();
  if (!ShowsSpread(before.moments) || !ShowsSpread(after.moments)) return apart;
  Moments differences;
  for (size_t i = 0; i < std::max(before.measured_ns.size(), after.measured_ns.size()); ++i)
    differences.Add(after.At(i) - before.At(i));
  const double fewer = std::min(before.moments.Count(), after.moments.Count());
  // Pairs that lack a time must not take with them the launches that make the spread.
  const bool are_paired = differences.Count() >= std::max<double>(kFewestLaunches, 0.8 * fewer);
  if (!are_paired) return apart;
  return std::min(apart, SquaredReachOfMean(differences, std::min(fewer, differences.Count())));
}

std::vector<double> Known(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

std::vector<double> MeasuredTimes(const Launches& launches) {
  std::vector<double> times(launches.Count());
  for (size_t i = 0; i < times.size(); ++i)
    times[i] = IsMeasured(launches[i]) ? launches[i].duration_ns : kUnknown;
  return times;
}

}  // namespace

double StudentFactor(double count) {
  // Within 3% of Student's t from three values on.
  const double freedom = count - 1;
  return 1.96 * (1 + 1.2 / freedom + 2.4 / (freedom * freedom));
}

TimeSum SumOf(const Launches& launches) {
  TimeSum sum{.measured_ns = MeasuredTimes(launches)};
  if (launches.Count() == 0) return sum;
  if (std::vector<double> known = Known(sum.measured_ns); !known.empty()) {
    const double median_ns = Median(known);
    for (const size_t i : FindWarmUps(launches, median_ns)) {
      sum.warm_up_ns += launches[i].duration_ns - median_ns;
      sum.measured_ns[i] = kUnknown;
    }
  }
  size_t timed = 0;
  for (size_t i = 0; i < launches.Count(); ++i) timed += !std::isnan(launches[i].duration_ns);
  sum.steady_ns = timed == 0 ? kUnknown
                             : (TotalTime(launches) - sum.warm_up_ns) *
                                   (static_cast<double>(launches.Count()) / double(timed));
  return sum;
}

Speedup SpeedupOfSums(std::span<const std::array<TimeSum, 2>> terms) {
  std::array<double, 2> steady_ns{};
  std::array<double, 2> all_ns{};
  double baseline_launches = 0;
  for (const auto& term : terms) {
    baseline_launches += static_cast<double>(term[0].measured_ns.size());
    for (size_t side = 0; side < 2; ++side) {
      steady_ns[side] += term[side].weight * term[side].steady_ns;
      all_ns[side] += term[side].weight * term[side].steady_ns + term[side].warm_up_ns;
    }
  }
  if (!(steady_ns[0] > 0 && steady_ns[1] > 0)) return {};

  Speedup speedup{.value = all_ns[0] / all_ns[1],
                  .baseline_ns = steady_ns[0] / baseline_launches,
                  .is_spread_assumed = true};
  std::array<double, 2> measured{};
  std::array<bool, 2> shows_spread{};
  double squared_reach = 0;
  double stray = 0;
  for (const auto& term : terms) {
    const std::array<Part, 2> parts{Part(term[0], steady_ns[0]), Part(term[1], steady_ns[1])};
    squared_reach += SquaredReachOf(parts[0], parts[1]);
    for (size_t side = 0; side < 2; ++side) {
      measured[side] += parts[side].moments.Count();
      shows_spread[side] = shows_spread[side] || ShowsSpread(parts[side].moments);
      stray = std::max(stray, parts[side].Stray());
    }
  }
  if (std::min(measured[0], measured[1]) < kFewestLaunches) return speedup;

  const auto [least, most] = std::minmax({speedup.value, steady_ns[0] / steady_ns[1]});
  const double reach = std::exp(std::sqrt(squared_reach));
  speedup.low = least / reach;
  speedup.high = most * reach;
  speedup.excused =
      std::min(most / least, kMostForWarmUps) / std::max(1 - stray, 1 / kMostForAStray);
  speedup.is_spread_assumed = !shows_spread[0] || !shows_spread[1];
  return speedup;
}

Speedup SpeedupPerLaunch(const Sides& sides, double threshold_percent) {
  std::vector<Stratum> strata;
  std::vector<std::array<TimeSum, 2>> terms;
  for (const Match& match : MatchClasses(sides)) {
    const auto [before, after] = match.In(sides);
    strata.push_back({Known(MeasuredTimes(before)), Known(MeasuredTimes(after))});
    terms.push_back({SumOf(before), SumOf(after)});
    terms.back()[1].weight = static_cast<double>(before.Count()) / double(after.Count());
  }
  Speedup typical = SpeedupOf(std::move(strata));
  Speedup summed = SpeedupOfSums(terms);
  typical.verdict = Judge(typical, threshold_percent);
  summed.verdict = Judge(summed, threshold_percent);
  if (summed.verdict == Verdict::kUndecided) return typical;
  if (typical.verdict == Verdict::kUndecided) return summed;
  // Counting a launch slows the next ones a little, which the sums feel and the medians do not.
  const bool medians_hide_it = summed.verdict != Verdict::kSame &&
                               std::abs(std::log(summed.value / typical.value)) > std::log(1.1);
  return medians_hide_it ? summed : typical;
}

}  // namespace ridge
