#include "analysis/change_causes.hpp"

#include "analysis/metric_query.hpp"
#include "base/format.hpp"
#include "base/statistics.hpp"

namespace ridge {
namespace {

// Where the time changed, smaller moves are worth naming than where it did not.
constexpr double kSmallestMove = 0.05;
constexpr double kSmallestCause = 0.025;
// Fewer events than this in a launch explain nothing, however much they change.
constexpr double kSmallestCount = 1000;
constexpr size_t kMovesPerKernel = 4;

// One side's indicators and cycles, for each of `kernels`.
class Readings {
 public:
  Readings(const Catalog& catalog, const Analysis& analysis, const std::vector<size_t>& kernels)
      : query_(catalog, analysis) {
    for (const IndicatorDefinition& indicator : catalog.indicators) {
      Ask(indicator.metric);
      if (!indicator.if_zero_beside.empty()) Ask(indicator.if_zero_beside);
    }
    Ask(std::string(kCyclesMetric));
    std::vector<std::span<const DispatchIndex>> sets;
    sets.reserve(kernels.size());
    for (const size_t kernel : kernels) sets.emplace_back(analysis.kernels[kernel].dispatches);
    query_.Run(sets);
  }

  [[nodiscard]] double Of(std::string_view metric, size_t set) const {
    return query_.Result(numbers_.find(metric)->second, set)[Statistic::kAvg];
  }

 private:
  void Ask(const std::string& metric) { numbers_[metric] = query_.AddMetric(metric); }

  MetricQuery query_;
  ByName<size_t> numbers_;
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

std::vector<Move> MovesOf(const Catalog& catalog, const Lineage& lineage, const Readings& before,
                          const Readings& after, size_t set, const Speedup& speedup) {
  std::vector<Move> moves;
  std::vector<Move> absences;
  const double smallest = speedup.verdict == Verdict::kSame ? kSmallestMove : kSmallestCause;
  for (const IndicatorDefinition& indicator : catalog.indicators) {
    const bool is_count = catalog.metrics.at(indicator.metric).normalize.Or(lineage, false);
    const Move move{indicator.metric, indicator.noun.Or(lineage, indicator.metric),
                    before.Of(indicator.metric, set), after.Of(indicator.metric, set), is_count};
    const double larger = std::max(move.baseline, move.current);
    if (std::isnan(move.baseline + move.current)) continue;
    if (larger == 0 && !indicator.if_zero_beside.empty() &&
        after.Of(indicator.if_zero_beside, set) > 0) {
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
  for (KernelPair& pair : comparison.pairs) {
    // A kernel that waits for memory feels none of the change and one that computes all of it, so
    // only what lies beyond both counts.
    const Verdict as_timed = pair.speedup.verdict;
    Speedup at_same_clock = pair.speedup;
    for (double* value : {&at_same_clock.value, &at_same_clock.low, &at_same_clock.high})
      *value /= clock;
    const Verdict allowed = Judge(at_same_clock, comparison.threshold_percent);
    if (as_timed != Verdict::kUndecided && allowed != as_timed)
      pair.speedup.verdict = Verdict::kSame;
  }
}

}  // namespace

void ExplainChanges(const Catalog& catalog, const Analysis& baseline, const Analysis& current,
                    Comparison& comparison) {
  std::vector<KernelPair*> pairs;
  std::vector<size_t> before_kernels;
  std::vector<size_t> after_kernels;
  for (KernelPair& pair : comparison.pairs) {
    if (!baseline.kernels[pair.baseline].is_detailed) continue;
    pairs.push_back(&pair);
    before_kernels.push_back(pair.baseline);
    after_kernels.push_back(pair.current);
  }
  const Readings before(catalog, baseline, before_kernels);
  const Readings after(catalog, current, after_kernels);

  ClockEvidence evidence;
  for (size_t set = 0; set < pairs.size(); ++set) {
    KernelPair& pair = *pairs[set];
    pair.moves =
        MovesOf(catalog, catalog.LineageOf(current.device), before, after, set, pair.speedup);
    const double cycles = after.Of(kCyclesMetric, set) / before.Of(kCyclesMetric, set);
    const bool kept_its_cycles = std::abs(cycles - 1) < kDefaultThresholdPercent / 200;
    if (kept_its_cycles && pair.speedup.verdict != Verdict::kUndecided &&
        Matters(baseline, current, pair)) {
      evidence.speedups.push_back(pair.speedup.value);
      if (pair.speedup.verdict != Verdict::kSame) ++evidence.changed_in_time;
    }
  }
  if (baseline.device.model == current.device.model) AllowForClock(std::move(evidence), comparison);
}

}  // namespace ridge
