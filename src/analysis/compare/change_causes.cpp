#include "analysis/compare/launch_matching.hpp"
#include "analysis/compare/steps.hpp"
#include "analysis/kernels/metric_query.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"

namespace ridge {
namespace {

// Where the time changed, smaller moves are worth naming than where it did not.
constexpr double kSmallestMove = 0.05;
constexpr double kSmallestCause = 0.025;
// Fewer events than this in a launch explain nothing, however much they change.
constexpr double kSmallestCount = 1000;
constexpr size_t kMovesPerKernel = 4;

struct Reading {
  double baseline = kUnknown;
  double current = kUnknown;
  std::optional<Estimate> estimate;
};

// Both sides' indicators and cycles, for each of some pairs. They are read class by class, and
// both sides are weighted by the baseline's launches, so that another mix of sizes is no cause.
class Readings {
 public:
  Readings(const Catalog& catalog, const Analysis& baseline, const Analysis& current,
           std::span<KernelPair* const> pairs)
      : queries_{MetricQuery(catalog, baseline), MetricQuery(catalog, current)} {
    for (const IndicatorDefinition& indicator : catalog.indicators) {
      Ask(indicator.metric);
      if (!indicator.if_zero_beside.empty()) Ask(indicator.if_zero_beside);
    }
    Ask(std::string(kCyclesMetric));
    std::vector<std::vector<Match>> of_pairs(pairs.size());
    ParallelFor(pairs.size(), [&](size_t i) {
      of_pairs[i] =
          MatchClasses({{{*baseline.workload, baseline.kernels[pairs[i]->baseline].dispatches},
                         {*current.workload, current.kernels[pairs[i]->current].dispatches}}});
    });
    for (std::vector<Match>& classes : of_pairs) {
      std::ranges::move(classes, std::back_inserter(classes_));
      first_classes_.push_back(classes_.size());
    }
    for (const Match& match : classes_)
      baseline_ns_.push_back(TotalTime({*baseline.workload, match.launches[0]}));
    for (size_t side = 0; side < 2; ++side) {
      std::vector<std::span<const DispatchIndex>> sets;
      for (const Match& match : classes_) sets.emplace_back(match.launches[side]);
      queries_[side].Run(sets);
    }
  }

  // Unknown unless most launches have it on both sides.
  [[nodiscard]] Reading Of(std::string_view metric, size_t pair) const {
    const size_t number = numbers_.find(metric)->second;
    Reading sum{0, 0};
    Estimate basis{.coverage = 0, .time_coverage = 0};
    bool is_estimate = false;
    double launches = 0;
    double known = 0;
    double time_ns = 0;
    for (size_t set = first_classes_[pair]; set < first_classes_[pair + 1]; ++set) {
      const size_t count = classes_[set].launches[0].size();
      const auto weight = static_cast<double>(count);
      const MetricValue& before = queries_[0].Result(number, set);
      const MetricValue& after = queries_[1].Result(number, set);
      launches += weight;
      time_ns += baseline_ns_[set];
      if (std::isnan(before[Statistic::kAvg] + after[Statistic::kAvg])) continue;
      known += weight;
      sum.baseline += weight * before[Statistic::kAvg];
      sum.current += weight * after[Statistic::kAvg];
      is_estimate = is_estimate || before.estimate || after.estimate;
      const Estimate own = Weaker(before.estimate, after.estimate).value_or(Estimate{count});
      basis = {basis.samples + own.samples,
               std::fmax(basis.spread, own.spread),
               basis.coverage + weight * own.coverage,
               basis.time_coverage + baseline_ns_[set] * own.time_coverage,
               basis.is_from_timer || own.is_from_timer,
               basis.is_shared || own.is_shared,
               basis.is_scaled || own.is_scaled};
    }
    if (known < launches / 2) return {};
    basis.coverage /= launches;
    basis.time_coverage = time_ns > 0 ? basis.time_coverage / time_ns : basis.coverage;
    return {sum.baseline / known, sum.current / known,
            is_estimate || known < launches ? std::optional(basis) : std::nullopt};
  }

 private:
  void Ask(const std::string& metric) {
    for (MetricQuery& query : queries_) numbers_[metric] = query.AddMetric(metric);
  }

  std::array<MetricQuery, 2> queries_;
  ByName<size_t> numbers_;  // The same in both queries.
  std::vector<Match> classes_;
  std::vector<double> baseline_ns_;       // Of each class.
  std::vector<size_t> first_classes_{0};  // Of each pair, and then the end.
};

double LogRatio(const Move& move) {
  return std::log(std::max(move.current, 1e-9) / std::max(move.baseline, 1e-9));
}

// Those that went the way of the time come first, and among them the larger. Past a factor of four,
// the catalog's order decides.
void KeepBestExplanations(const Speedup& speedup, std::vector<Move>& moves) {
  const double direction = speedup.verdict == Verdict::kSlower   ? 1
                           : speedup.verdict == Verdict::kFaster ? -1
                                                                 : 0;
  std::ranges::stable_sort(moves, std::greater(), [&](const Move& move) {
    return std::pair(direction * LogRatio(move) > 0,
                     std::min(std::abs(LogRatio(move)), std::log(4)));
  });
  moves.resize(std::min(moves.size(), kMovesPerKernel));
}

std::vector<Move> MovesOf(const Catalog& catalog, const Lineage& lineage, const Readings& readings,
                          size_t set, const Speedup& speedup) {
  std::vector<Move> moves;
  std::vector<Move> absences;
  const double smallest = speedup.verdict == Verdict::kSame ? kSmallestMove : kSmallestCause;
  for (const IndicatorDefinition& indicator : catalog.indicators) {
    const bool is_count = catalog.metrics.at(indicator.metric).normalize.Or(lineage, false);
    const auto [before, after, estimate] = readings.Of(indicator.metric, set);
    const Move move{indicator.metric, indicator.noun.Or(lineage, indicator.metric),
                    before,           after,
                    is_count,         estimate};
    const double larger = std::max(move.baseline, move.current);
    if (std::isnan(move.baseline + move.current)) continue;
    // The timer's shares of brief kernels vary far more from run to run than counts do.
    if (estimate && estimate->is_from_timer &&
        (speedup.verdict == Verdict::kSame ||
         std::abs(move.current - move.baseline) < 2 * estimate->spread * larger)) {
      continue;
    }
    if (larger == 0 && !indicator.if_zero_beside.empty() &&
        readings.Of(indicator.if_zero_beside, set).current > 0) {
      absences.push_back(move);
    } else if (std::abs(move.current - move.baseline) > smallest * larger &&
               (larger >= kSmallestCount || !is_count)) {
      moves.push_back(move);
    }
  }
  KeepBestExplanations(speedup, moves);
  moves.insert(moves.end(), absences.begin(), absences.end());
  return moves;
}

// What the kernels that kept their cycles say about the clock.
struct ClockEvidence {
  std::vector<double> speedups;
  size_t changed_in_time = 0;
};

void AllowForClock(ClockEvidence evidence, Comparison& comparison) {
  if (evidence.changed_in_time == 0) return;
  const auto [least, most] = std::ranges::minmax(evidence.speedups);
  const double clock = Median(evidence.speedups);
  const bool is_shared = evidence.changed_in_time >= 2 && (least > 1 || most < 1);
  if (!is_shared) {
    comparison.notes.push_back({"clock_suspected",
                                "A kernel's time changed while its cycles did not, so the GPU's "
                                "clock may have differed."});
    return;
  }
  comparison.clock_ratio = clock;
  comparison.notes.push_back(
      {"clock_changed",
       Format("The GPU's clock was about {:.0f}% {}: kernels with the same cycles took different "
              "times. The verdicts allow for that.",
              100 * std::abs(clock - 1), clock > 1 ? "higher" : "lower")});
  JudgeAll(comparison);
}

}  // namespace

void ExplainChanges(const Catalog& catalog, const Analysis& baseline, const Analysis& current,
                    Comparison& comparison) {
  std::vector<KernelPair*> pairs;
  for (KernelPair& pair : comparison.pairs) {
    if (baseline.kernels[pair.baseline].is_detailed) pairs.push_back(&pair);
  }
  const Readings readings(catalog, baseline, current, pairs);

  ClockEvidence evidence;
  for (size_t set = 0; set < pairs.size(); ++set) {
    KernelPair& pair = *pairs[set];
    pair.moves = MovesOf(catalog, catalog.LineageOf(current.device), readings, set, pair.speedup);
    const Reading cycles = readings.Of(kCyclesMetric, set);
    const bool kept_its_cycles =
        std::abs(cycles.current / cycles.baseline - 1) < kDefaultThresholdPercent / 200;
    if (kept_its_cycles && pair.speedup.verdict != Verdict::kUndecided &&
        Matters(baseline, current, pair)) {
      evidence.speedups.push_back(pair.speedup.value);
      if (pair.speedup.verdict != Verdict::kSame) ++evidence.changed_in_time;
    }
  }
  if (baseline.device.model == current.device.model) AllowForClock(std::move(evidence), comparison);
}

}  // namespace ridge
