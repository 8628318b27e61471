#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/compare/repetition.hpp"
#include "analysis/compare/steps.hpp"
#include "analysis/compare/time_sums.hpp"
#include "analysis/program/summary.hpp"

namespace ridge {
namespace {

using timeline::MainPhase;

double Sum(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

// A process that launches a little now and then does not set the job's pace.
std::optional<MainPhase> LongestPhase(const Analysis& analysis) {
  if (!analysis.workload->timeline || !analysis.wall_time) return std::nullopt;
  uint64_t most_launches = 0;
  for (const timeline::GpuTime& gpu : analysis.wall_time->gpus)
    most_launches = std::max(most_launches, gpu.main_phase.all_launches);
  // Counting shifts the pace of the launches around it.
  if (analysis.wall_time->disturbed_launches > most_launches / 50) return std::nullopt;
  const MainPhase* longest = nullptr;
  for (const timeline::GpuTime& gpu : analysis.wall_time->gpus) {
    const MainPhase& phase = gpu.main_phase;
    if (10 * phase.all_launches < most_launches) continue;
    if (Sum(phase.laps_ns) > (longest ? Sum(longest->laps_ns) : 0)) longest = &phase;
  }
  return longest ? std::optional(*longest) : std::nullopt;
}

std::vector<double> Shares(std::vector<double> values) {
  const double sum = Sum(values);
  for (double& value : values) value /= sum;
  return values;
}

// The square of half the interval of the values' sum, from the sums of runs of neighbours. A loop's
// rhythm is no noise, and cancels in runs of its own length, so the steadiest length counts.
double SquaredReach(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = Sum(values) / count;
  std::vector<double> runs(values.size());
  double least = HUGE_VAL;
  for (size_t length = 1; length <= std::max<size_t>(1, values.size() / 4); ++length) {
    double squares = 0;
    for (size_t i = 0; i < runs.size(); ++i) {
      runs[i] += values[(i + length - 1) % values.size()] - mean;
      squares += runs[i] * runs[i];
    }
    const auto span = static_cast<double>(length);
    least = std::min(
        least, std::pow(StudentFactor(count / span), 2) * squares / span * count / (count - span));
  }
  return least;
}

double SquaredReachOf(const MainPhase& before, const MainPhase& after) {
  const std::vector<double> baseline = Shares(before.laps_ns);
  std::vector<double> current = Shares(after.laps_ns);
  const double apart = SquaredReach(baseline) + SquaredReach(current);
  if (baseline.size() != current.size()) return apart;
  std::ranges::transform(current, baseline, current.begin(), std::minus());
  return std::min(apart, SquaredReach(current));
}

// A run too short to have margins ends in a lap with no gap after it. That is a larger share of a
// shorter run, so it must not count towards the time of a repetition.
void DropUnfinishedLap(MainPhase& phase) {
  if (phase.launches != phase.all_launches || phase.launches < 2) return;
  phase.laps_ns.pop_back();
  --phase.launches;
}

double TimePerLaunch(const MainPhase& phase) {
  return Sum(phase.laps_ns) / static_cast<double>(phase.launches);
}

// The wall time is that of all kernels, whichever are selected.
bool OnlyRepeats(const Analysis& baseline, const Analysis& current, const WholeTime& total) {
  const auto is_whole = [](const Analysis& analysis) {
    return analysis.dispatches.size() == analysis.workload->dispatches.size();
  };
  if (is_whole(baseline) && is_whole(current)) return total.repetitions != 1;
  return RepetitionOfRuns({{{*baseline.workload, {}}, {*current.workload, {}}}}).factor != 1;
}

}  // namespace

std::optional<WholeTime> CompareWallTimes(const Analysis& baseline, const Analysis& current,
                                          const WholeTime& total) {
  std::optional<MainPhase> before = LongestPhase(baseline);
  std::optional<MainPhase> after = LongestPhase(current);
  if (!before || !after) return std::nullopt;
  WholeTime wall{.baseline_ns = Sum(before->laps_ns), .current_ns = Sum(after->laps_ns)};
  const double launch_ratio =
      static_cast<double>(after->all_launches) / static_cast<double>(before->all_launches);
  if (OnlyRepeats(baseline, current, total)) {
    wall.repetitions = launch_ratio;
    DropUnfinishedLap(*before);
    DropUnfinishedLap(*after);
  }

  // The two phases hold about the same share of their runs' launches, but not exactly.
  Speedup& speedup = wall.speedup;
  speedup.baseline_ns = TimePerLaunch(*before);
  speedup.value = speedup.baseline_ns / TimePerLaunch(*after) * wall.repetitions / launch_ratio;
  if (std::min(before->laps_ns.size(), after->laps_ns.size()) < kFewestLaunches) return wall;
  const double reach = std::exp(std::sqrt(SquaredReachOf(*before, *after)));
  speedup.low = speedup.value / reach;
  speedup.high = speedup.value * reach;
  return wall;
}

}  // namespace ridge
