#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/compare/comparison.hpp"
#include "analysis/kernels/add_metrics.hpp"

namespace ridge {

inline constexpr int kDefaultTopCount = 10;

// What every writer is given.
struct Report {
  std::vector<Analysis> workloads;      // With distinct names. The first is the baseline.
  std::vector<Comparison> comparisons;  // One for each workload after the first.
  Normalization normalization = Normalization::kPerKernel;
};

// Choices that change how tables look, and no number in them.
struct Presentation {
  TimeUnit time_unit;
  int decimals = 2;
  std::optional<int> kernel_name_depth;  // Unset: whole names, shortened only if they are huge.
  std::vector<int> columns;              // Of metric tables, from 0. Empty: all.
  bool with_descriptions = false;
  // Tables cover the selection as a whole, as rocprof-compute's do, and not kernel by kernel.
  bool whole_selection = false;
  size_t sample_rows = 10;  // Of each PC sampling table; 0 for all.
  bool samples_by_offset = false;
  bool with_charts = true;
  bool with_colour = false;
  std::optional<size_t> width;  // Of the terminal, which limits the kernels shown side by side.
};

struct ReportInput {
  std::shared_ptr<const Workload> workload;
  Selection selection;
};

// Analyses each input, and compares the later ones with the first.
Report MakeReport(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                  const MetricOptions& options, size_t top_count);

// Compares the last input with the others, which are runs of one program. The report holds it and
// the baseline of middling speed.
Report MakeCheckReport(const Catalog& catalog, const std::vector<ReportInput>& inputs,
                       const MetricOptions& options, double threshold_percent, DecidingTime on);

}  // namespace ridge
