#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"

namespace ridge {

enum class PairedBy : uint8_t { kName, kShortName, kDominant, kSelection };
enum class Verdict : uint8_t { kFaster, kSlower, kSame, kUndecided };

std::string_view Name(PairedBy rule);
std::string_view Name(Verdict verdict);

// The ratio of median durations, baseline over current, with a 95% interval.
struct Speedup {
  double value = kUnknown;
  double low = kUnknown;
  double high = kUnknown;
  Verdict verdict = Verdict::kUndecided;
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
};

struct Comparison {
  std::vector<KernelPair> pairs;  // In the order of the baseline's kernels.
  std::vector<size_t> only_in_baseline;
  std::vector<size_t> only_in_current;
};

// Pairs the kernels and compares their times.
Comparison Compare(const Analysis& baseline, const Analysis& current);

// Marks the partner of each detailed kernel as detailed, so that AddMetrics covers both.
void DetailPartners(const Comparison& comparison, Analysis& baseline, Analysis& current);

Speedup SpeedupOf(std::vector<double> baseline_ns, std::vector<double> current_ns);

// Each row of the baseline's tables that the current side has too, under any id, largest relative
// change first and rows without one last.
std::vector<Change> ChangesBetween(const Layout& baseline_layout, const Subject& baseline,
                                   const Layout& current_layout, const Subject& current);

// The changes that have a value on both sides, each metric once and without per-channel rows.
std::vector<Change> DistinctChanges(std::vector<Change> changes);

}  // namespace ridge
