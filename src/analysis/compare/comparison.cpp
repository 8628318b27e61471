#include "analysis/compare/comparison.hpp"

#include <array>
#include <map>
#include <numeric>
#include <set>

#include "analysis/compare/steps.hpp"
#include "analysis/compare/time_sums.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "store/workload/only_totals.hpp"

namespace ridge {
namespace {

// Pairs, and takes off the unpaired lists, the kernels whose `key` is unique on both sides.
void PairByKey(const Analysis& baseline, const Analysis& current, std::string KernelAnalysis::*key,
               PairedBy rule, Comparison& comparison) {
  std::map<std::string_view, std::array<std::vector<size_t>, 2>> holders;
  for (const size_t i : comparison.only_in_baseline) {
    holders[baseline.kernels[i].*key][0].push_back(i);
  }
  for (const size_t i : comparison.only_in_current)
    holders[current.kernels[i].*key][1].push_back(i);
  const auto is_unique = [&](const KernelAnalysis& kernel) {
    const auto& sides = holders[kernel.*key];
    return sides[0].size() == 1 && sides[1].size() == 1;
  };
  for (const size_t i : comparison.only_in_baseline) {
    if (is_unique(baseline.kernels[i])) {
      comparison.pairs.push_back({i, holders[baseline.kernels[i].*key][1].front(), rule});
    }
  }
  std::erase_if(comparison.only_in_baseline,
                [&](size_t i) { return is_unique(baseline.kernels[i]); });
  std::erase_if(comparison.only_in_current,
                [&](size_t i) { return is_unique(current.kernels[i]); });
}

void PairDominant(const Analysis& baseline, const Analysis& current, Comparison& comparison) {
  std::vector<size_t>& before = comparison.only_in_baseline;
  std::vector<size_t>& after = comparison.only_in_current;
  if (before.empty() || after.empty()) return;
  const bool is_sole = comparison.pairs.empty() && before.size() == 1 && after.size() == 1;
  const bool dominate =
      baseline.kernels[before.front()].percent > 50 && current.kernels[after.front()].percent > 50;
  if (!is_sole && !dominate) return;
  comparison.pairs.push_back(
      {before.front(), after.front(), is_sole ? PairedBy::kSelection : PairedBy::kDominant});
  before.erase(before.begin());
  after.erase(after.begin());
}

std::vector<size_t> AllOf(const Analysis& analysis) {
  std::vector<size_t> indices(analysis.kernels.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Another run of the baseline's program spends most of its time in the same kernels.
void CheckSameProgram(const Analysis& baseline, const Analysis& other, const Comparison& between) {
  if (std::isnan(baseline.timing.total_ns + other.timing.total_ns)) return;
  std::array<double, 2> shared_percent{};
  for (const KernelPair& pair : between.pairs) {
    if (pair.rule != PairedBy::kName) continue;
    shared_percent[0] += std::fmax(baseline.kernels[pair.baseline].percent, 0);
    shared_percent[1] += std::fmax(other.kernels[pair.current].percent, 0);
  }
  if (std::min(shared_percent[0], shared_percent[1]) > 50) return;
  throw Error(
      "the baselines {} and {} spend their time in different kernels; every -p but the last must "
      "be a run of the same program",
      baseline.name, other.name);
}

void AllowForOtherBaselines(const Analysis& baseline, std::span<const Analysis> others,
                            Comparison& comparison) {
  std::vector<double> totals;
  std::vector<double> walls;
  std::map<size_t, std::vector<double>> pairs;
  std::map<std::pair<size_t, std::optional<ShapeKey>>, std::vector<double>> like_launches;
  for (const Analysis& other : others) {
    const Comparison between = Compare(baseline, other, comparison.threshold_percent);
    CheckSameProgram(baseline, other, between);
    totals.push_back(between.total.speedup.value);
    if (between.wall) walls.push_back(between.wall->speedup.value);
    for (const KernelPair& pair : between.pairs) pairs[pair.baseline].push_back(pair.speedup.value);
    for (const LikeLaunches& like : between.like_launches)
      like_launches[{like.baseline, like.shape}].push_back(like.speedup.value);
    for (const Note& note : other.notes) {
      if (std::ranges::count(baseline.notes, note.message, &Note::message) == 0)
        comparison.notes.push_back({note.code, other.name + ": " + note.message});
    }
  }
  comparison.baseline_count += others.size();
  AllowForRuns(totals, comparison.total.speedup);
  if (comparison.wall) AllowForRuns(walls, comparison.wall->speedup);
  for (KernelPair& pair : comparison.pairs) AllowForRuns(pairs[pair.baseline], pair.speedup);
  for (LikeLaunches& like : comparison.like_launches) {
    // A kernel that is under 1% in the baselines has no like launches between them.
    const std::vector<double>& own = like_launches[{like.baseline, like.shape}];
    AllowForRuns(own.empty() ? pairs[like.baseline] : own, like.speedup);
  }
}

// Any of the like launches can fail a run, and of many noisy ones some look slower by chance. This
// is Bonferroni's correction, for more of them than the intervals' own caution covers. It stops at
// a fifth, as an interval that is wider still comes from a slow tail and not from noise.
void AllowForChance(Comparison& comparison) {
  const double batches = static_cast<double>(comparison.like_launches.size()) / 4;
  if (batches <= 1) return;
  // Within 2% of the ratio of the normal quantiles.
  const double stretch = std::sqrt(1 + 0.46 * std::log(batches));
  const auto widen = [&](Speedup& speedup) {
    speedup.low /= std::min(std::pow(speedup.value / speedup.low, stretch - 1), 1.2);
    speedup.high *= std::min(std::pow(speedup.high / speedup.value, stretch - 1), 1.2);
  };
  for (KernelPair& pair : comparison.pairs) widen(pair.speedup);
  for (LikeLaunches& like : comparison.like_launches) widen(like.speedup);
}

// A kernel that waits for memory feels none of a change in the clock and one that computes all of
// it, so only what lies beyond both counts.
void JudgeAtBothClocks(double clock_ratio, double threshold_percent, Speedup& speedup) {
  Speedup at_same_clock = speedup;
  for (double* value : {&at_same_clock.value, &at_same_clock.low, &at_same_clock.high})
    *value /= clock_ratio;
  speedup.verdict = Judge(speedup, threshold_percent);
  if (speedup.verdict != Verdict::kUndecided &&
      Judge(at_same_clock, threshold_percent) != speedup.verdict) {
    speedup.verdict = Verdict::kSame;
  }
}

// A gain of uncertain size leaves no doubt that the run is not slower.
void SettleIfNotSlower(double threshold_percent, Speedup& speedup) {
  if (speedup.verdict == Verdict::kUndecided && speedup.low * (1 + threshold_percent / 100) >= 1)
    speedup.verdict = Verdict::kSame;
}

// Totals do not show how launches spread, so nothing gets an interval or a verdict.
void CompareMeans(const Analysis& baseline, const Analysis& current, Comparison& comparison) {
  for (KernelPair& pair : comparison.pairs) {
    pair.speedup.baseline_ns = baseline.kernels[pair.baseline].timing.mean_ns;
    pair.speedup.value = pair.speedup.baseline_ns / current.kernels[pair.current].timing.mean_ns;
  }
  comparison.total = {baseline.timing.total_ns, current.timing.total_ns};
  comparison.total.speedup.value = baseline.timing.total_ns / current.timing.total_ns;
  comparison.notes.push_back(
      {"no_verdict", "A verdict needs single launches on both sides. Changes are those of means."});
}

double SizeOf(const Change& change) {
  if (std::isnan(change.Absolute())) return -1;
  if (change.Absolute() == 0) return 0;
  return std::isnan(change.RelativePercent()) ? HUGE_VAL : std::abs(change.RelativePercent());
}

}  // namespace

std::string_view Name(PairedBy rule) {
  constexpr std::array<std::string_view, 4> kNames{"name", "short_name", "dominant", "selection"};
  return kNames[size_t(rule)];
}

std::string_view Name(Reason reason) {
  constexpr std::array<std::string_view, kReasonCount> kNames{
      "slower", "faster",         "more_often", "less_often",  "new",
      "gone",   "other_launches", "warm_up",    "repetitions", "rest"};
  return kNames[size_t(reason)];
}

double Change::Absolute() const {
  return (*current)[Statistic::kAvg] - (*baseline)[Statistic::kAvg];
}

double Change::RelativePercent() const {
  const double before = (*baseline)[Statistic::kAvg];
  if (before == 0) return Absolute() == 0 ? 0 : kUnknown;
  return 100 * Absolute() / std::abs(before);
}

Comparison Compare(const Analysis& baseline, const Analysis& current, double threshold_percent,
                   std::span<const Analysis> other_baselines) {
  Comparison comparison{.only_in_baseline = AllOf(baseline),
                        .only_in_current = AllOf(current),
                        .threshold_percent = threshold_percent};
  PairByKey(baseline, current, &KernelAnalysis::name, PairedBy::kName, comparison);
  PairByKey(baseline, current, &KernelAnalysis::short_name, PairedBy::kShortName, comparison);
  PairDominant(baseline, current, comparison);
  std::ranges::sort(comparison.pairs, {}, &KernelPair::baseline);
  if (HasOnlyTotals(*baseline.workload) || HasOnlyTotals(*current.workload)) {
    CompareMeans(baseline, current, comparison);
    return comparison;
  }
  ParallelFor(comparison.pairs.size(), [&](size_t i) {
    KernelPair& pair = comparison.pairs[i];
    pair.speedup =
        SpeedupPerLaunch({{{*baseline.workload, baseline.kernels[pair.baseline].dispatches},
                           {*current.workload, current.kernels[pair.current].dispatches}}},
                         threshold_percent);
  });
  CompareTotals(baseline, current, comparison);
  comparison.wall = CompareWallTimes(baseline, current, comparison.total);
  AllowForChance(comparison);
  AllowForOtherBaselines(baseline, other_baselines, comparison);
  JudgeAll(comparison);
  return comparison;
}

void JudgeAll(Comparison& comparison) {
  const double threshold = comparison.threshold_percent;
  const double clock = comparison.clock_ratio;
  for (KernelPair& pair : comparison.pairs) JudgeAtBothClocks(clock, threshold, pair.speedup);
  for (LikeLaunches& like : comparison.like_launches)
    JudgeAtBothClocks(clock, threshold, like.speedup);
  JudgeAtBothClocks(clock, threshold, comparison.total.speedup);
  SettleIfNotSlower(threshold, comparison.total.speedup);
  if (!comparison.wall) return;
  JudgeAtBothClocks(clock, threshold, comparison.wall->speedup);
  SettleIfNotSlower(threshold, comparison.wall->speedup);
}

bool Matters(const Analysis& baseline, const Analysis& current, const KernelPair& pair) {
  return baseline.kernels[pair.baseline].percent >= 1 || current.kernels[pair.current].percent >= 1;
}

Verdict OverallVerdict(const Comparison& comparison) {
  if (comparison.on == DecidingTime::kWall)
    return comparison.wall ? comparison.wall->speedup.verdict : Verdict::kUndecided;
  const Verdict total = comparison.total.speedup.verdict;
  const bool has_slower = std::ranges::any_of(comparison.like_launches, [](const auto& like) {
    return like.speedup.verdict == Verdict::kSlower;
  });
  return has_slower && total != Verdict::kFaster ? Verdict::kSlower : total;
}

void DetailPartners(const Comparison& comparison, Analysis& baseline, Analysis& current) {
  for (const KernelPair& pair : comparison.pairs) {
    bool& before = baseline.kernels[pair.baseline].is_detailed;
    bool& after = current.kernels[pair.current].is_detailed;
    const Verdict verdict = pair.speedup.verdict;
    const bool changed = verdict == Verdict::kSlower || verdict == Verdict::kFaster;
    before = after = before || after || (changed && Matters(baseline, current, pair));
  }
}

std::vector<Change> ChangesBetween(const Layout& baseline_layout, const Subject& baseline,
                                   const Layout& current_layout, const Subject& current) {
  if (!baseline.is_detailed || !current.is_detailed) return {};
  const auto key = [](const Entry& entry) {
    // A per-channel label says whether the channel is one of the chip's or a sum over dies.
    const std::string_view channel = entry.instance < 0 ? std::string_view() : entry.label;
    return std::tuple<std::string_view, std::string_view, std::string_view>(entry.name, entry.unit,
                                                                            channel);
  };
  std::map<decltype(key(Entry())), const MetricValue*> values;
  for (size_t table = 0; table < current_layout.tables.size(); ++table) {
    for (size_t row = 0; row < current.metrics[table].size(); ++row) {
      values.emplace(key(current_layout.tables[table].entries[row]), &current.metrics[table][row]);
    }
  }

  std::vector<Change> changes;
  for (size_t table = 0; table < baseline_layout.tables.size(); ++table) {
    const TableLayout& layout = baseline_layout.tables[table];
    for (size_t row = 0; row < layout.entries.size(); ++row) {
      const auto found = values.find(key(layout.entries[row]));
      const MetricValue& before = baseline.metrics[table][row];
      if (found == values.end() || before.missing == Missing::kNotOnThisChip ||
          found->second->missing == Missing::kNotOnThisChip) {
        continue;
      }
      changes.push_back({&layout, &layout.entries[row], &before, found->second});
    }
  }
  std::ranges::stable_sort(changes, std::greater(), SizeOf);
  return changes;
}

std::vector<Change> DistinctChanges(std::vector<Change> changes) {
  std::set<std::string_view> seen;
  std::erase_if(changes, [&](const Change& change) {
    return std::isnan(change.Absolute()) || change.table->per ||
           !seen.insert(change.entry->name).second;
  });
  return changes;
}

}  // namespace ridge
