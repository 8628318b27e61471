#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/compare/speedup.hpp"

namespace ridge {

enum class PairedBy : uint8_t { kName, kShortName, kDominant, kSelection };

std::string_view Name(PairedBy rule);

// An indicator that differs between the sides, or whose absence from both is worth saying.
struct Move {
  std::string metric;
  std::string noun;
  double baseline = 0;
  double current = 0;
  bool is_count = false;  // Of events in a launch, as against a setting such as registers.
  std::optional<Estimate> estimate;
};

// A metric that both sides' chips have. The pointers lead into the two analyses.
struct Change {
  const TableLayout* table;  // The baseline's.
  const Entry* entry;
  const MetricValue* baseline;
  const MetricValue* current;

  // Both are kUnknown unless both sides have a value; the second also if the baseline's is 0.
  [[nodiscard]] double Absolute() const;
  [[nodiscard]] double RelativePercent() const;
};

struct KernelPair {
  size_t baseline = 0;  // Into Analysis::kernels.
  size_t current = 0;
  PairedBy rule = PairedBy::kName;
  Speedup speedup;
  std::vector<Move> moves;  // Those that best explain the change first.
};

// A time that both runs have as a whole.
struct WholeTime {
  double baseline_ns = kUnknown;  // Both as recorded.
  double current_ns = kUnknown;
  // How many times as often the current run repeats the same launches. The speed-up allows for it.
  double repetitions = 1;
  Speedup speedup;
};

// Why the totals differ.
enum class Reason : uint8_t {
  kSlower,
  kFaster,
  kMoreOften,
  kLessOften,
  kNew,
  kGone,
  kOtherLaunches,  // Another number of launches, of another shape or name.
  kWarmUp,
  kRepetitions,
  kRest,  // Changes under the threshold.
};
inline constexpr size_t kReasonCount = static_cast<size_t>(Reason::kRest) + 1;

// In snake case.
std::string_view Name(Reason reason);

struct KernelDifference {
  std::optional<size_t> baseline;  // Into Analysis::kernels.
  std::optional<size_t> current;
  double ns = 0;
};

struct Difference {
  Reason reason = Reason::kRest;
  double ns = 0;
  std::vector<KernelDifference> kernels;  // Largest first. None for repetitions and the rest.
};

// Launches that have the same name and shape on both sides, and at least 1% of either's time.
struct LikeLaunches {
  size_t baseline = 0;  // Into Analysis::kernels.
  size_t current = 0;
  // Work-items in the grid and in a workgroup. Unset: all the shapes that the sides share.
  std::optional<std::array<double, 2>> shape;
  Speedup speedup;
};

enum class DecidingTime : uint8_t { kGpu, kWall };
inline constexpr std::array<std::string_view, 2> kDecidingTimeNames{"gpu", "wall"};

struct Comparison {
  std::vector<KernelPair> pairs;  // In the order of the baseline's kernels.
  std::vector<size_t> only_in_baseline;
  std::vector<size_t> only_in_current;
  WholeTime total;                  // Of all selected launches.
  std::optional<WholeTime> wall;    // Of the main phase, where both sides have a timeline.
  std::vector<Difference> account;  // Adds up to the difference between the totals.
  std::vector<LikeLaunches> like_launches;
  double threshold_percent = kDefaultThresholdPercent;
  DecidingTime on = DecidingTime::kGpu;
  size_t baseline_count = 1;
  double clock_ratio = 1;  // Current over baseline, where the kernels show that it changed.
  std::vector<Note> notes;
};

// Pairs the kernels, and compares their times and the whole. `other_baselines` are more runs of
// the baseline's program, which give the noise between runs. Throws Error if one plainly is not.
Comparison Compare(const Analysis& baseline, const Analysis& current,
                   double threshold_percent = kDefaultThresholdPercent,
                   std::span<const Analysis> other_baselines = {});

// Sets every verdict from its interval, the threshold and the clock ratio.
void JudgeAll(Comparison& comparison);

// Whether the pair has at least 1% of the time on either side.
bool Matters(const Analysis& baseline, const Analysis& current, const KernelPair& pair);

// That of the deciding time. By GPU time it is also slower if like launches are and the total is
// not faster.
Verdict OverallVerdict(const Comparison& comparison);

// Marks as detailed the partner of each detailed kernel, and the pairs that matter and changed, so
// that AddMetrics covers both sides.
void DetailPartners(const Comparison& comparison, Analysis& baseline, Analysis& current);

// Each row of the baseline's tables that the current side has too, under any id, largest relative
// change first and rows without one last.
std::vector<Change> ChangesBetween(const Layout& baseline_layout, const Subject& baseline,
                                   const Layout& current_layout, const Subject& current);

// The changes that have a value on both sides, each metric once and without per-channel rows.
std::vector<Change> DistinctChanges(std::vector<Change> changes);

}  // namespace ridge
