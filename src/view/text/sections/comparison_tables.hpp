#pragma once

#include <span>
#include <string>

#include "tables/report.hpp"
#include "tables/table.hpp"

namespace ridge {

// A row for each pair of detailed kernels: median times, verdict and the rule that paired them.
Table PairTable(const Analysis& baseline, const Analysis& current, const Comparison& comparison,
                size_t label_width);

// "Only in NAME: a, b and 3 more", or nothing.
std::string UnpairedText(const Analysis& analysis, std::span<const size_t> kernels);

// Both values, and the absolute and relative change, under the workloads' names.
Table ChangeTable(const Analysis& baseline, const Analysis& current,
                  std::span<const Change> changes);

// The same with rounded numbers and shortened text, to fit a screen.
Table BriefChangeTable(const Analysis& baseline, const Analysis& current,
                       std::span<const Change> changes);

}  // namespace ridge
