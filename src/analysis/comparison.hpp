#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/speedup.hpp"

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

struct Comparison {
  std::vector<KernelPair> pairs;  // In the order of the baseline's kernels.
  std::vector<size_t> only_in_baseline;
  std::vector<size_t> only_in_current;
  double threshold_percent = kDefaultThresholdPercent;
  double clock_ratio = 1;  // Current over baseline, where the kernels show that it changed.
  std::vector<Note> notes;
};

// Pairs the kernels and compares their times.
Comparison Compare(const Analysis& baseline, const Analysis& current,
                   double threshold_percent = kDefaultThresholdPercent);

// Whether the pair has at least 1% of the time on either side. Only those decide the verdict.
bool Matters(const Analysis& baseline, const Analysis& current, const KernelPair& pair);

// Slower if a pair that matters is; else faster if one is; undecided if none could be judged.
Verdict OverallVerdict(const Analysis& baseline, const Analysis& current,
                       const Comparison& comparison);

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
