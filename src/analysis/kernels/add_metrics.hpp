#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace ridge {

struct TimeUnit {
  std::string name = "ns";
  double nanoseconds = 1;
};

struct MetricOptions {
  std::vector<std::string> block_tokens;  // None: the blocks that were profiled.
  Normalization normalization = Normalization::kPerKernel;
  TimeUnit time_unit;
  RooflineOptions roofline;
  bool is_instant = false;  // Leave out the source lines that would take a disassembler to find.
  std::optional<GroupBy> group_by;
};

// Sets the layout, and the metrics and bottleneck of the selection and of each detailed kernel
// and its classes. Adds the roofline, findings, and notes on values that deserve doubt.
void AddMetrics(const Catalog& catalog, const MetricOptions& options, Analysis& analysis);

// The first step of AddMetrics by itself: it sets the layout, and evaluates nothing.
void AddLayout(const Catalog& catalog, const MetricOptions& options, Analysis& analysis);

// Its first two: the layout, the metrics and the bottlenecks, in place of any that there were.
void AddTables(const Catalog& catalog, const MetricOptions& options, Analysis& analysis);

}  // namespace ridge
