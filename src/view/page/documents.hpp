#pragma once

#include <span>
#include <string>

#include "analysis/code/source_text.hpp"
#include "base/privacy.hpp"
#include "tables/report.hpp"

// What the web page draws, as JSON. The server makes one of these for each request, and the offline
// file holds them all. shapes.hpp declares them. A kernel's `id` is its KernelIndex.
namespace ridge::page {

// What only a choice of GPUs changes: the blocks, tables and definitions of `analysis.layout`, and
// the kernels, GPUs, ranks and ranges to choose from.
std::string OutlineJson(const Catalog& catalog, const Analysis& analysis);

std::string OverviewJson(const Analysis& analysis, Privacy privacy);

// `count` of the selected dispatches, from the one at `offset`.
std::string DispatchesJson(const Analysis& analysis, size_t offset, size_t count);

// The tables of the layout, for the selection and each detailed kernel. Those that are the same in
// `unnormalized`, if it is given, are left out.
std::string MetricsJson(const Analysis& analysis, const Layout* unnormalized = nullptr);

struct WantedMetric {
  std::string name;
  int instance = Formula::kAllInstances;
  Normalization normalization = Normalization::kPerKernel;
};

// The raw inputs of some metrics, for the selection and each detailed kernel.
std::string InputsJson(const Catalog& catalog, const Analysis& analysis,
                       std::span<const WantedMetric> metrics);

// Of workload `index`, with the baseline's points if it is a later one; null without the block.
std::string RooflineJson(const Report& report, size_t index);

// Workload `index` against the first. Rows for single channels, engines and CUs are many, and are
// left out unless `with_instances`.
std::string ComparisonJson(const Report& report, size_t index, bool with_instances);

// The code of each detailed kernel, as long as their instructions stay within the limit.
std::string KernelCodeJson(const Catalog& catalog, const Analysis& analysis, Privacy privacy,
                           SourceText& source, size_t most_instructions = SIZE_MAX);

}  // namespace ridge::page
