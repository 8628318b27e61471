#pragma once

#include <optional>
#include <string>

#include "analysis/analysis.hpp"
#include "tables/table.hpp"

// How an estimate says that it is one, and what it rests on.
namespace ridge {

// "38%". Only all is 100%, and only nothing 0%.
std::string ShareText(double share);

// " (38%)" for a part, and otherwise empty.
std::string ShareSuffix(double share);

// "12 ms" if it was measured, and otherwise "~12 ms" or "~12 ms (38%)".
std::string MarkedText(const std::string& figure, const std::optional<Estimate>& estimate);

// "2 samples", or "timer samples of 2 launches".
std::string SamplesText(const Estimate& estimate);

// "estimated from 2 samples, spread 0.4%, describing 67% of the launches and 39% of the time".
std::string EstimateText(const Estimate& estimate);

// What the marks mean, and how many of the selected launches were measured. Empty if no figure of
// the analysis has a mark.
std::string EstimateLegend(const Analysis& analysis);
// How to get the metrics that a profile with a timer lacks; empty if there are none.
std::string UncountedLegend(const Analysis& analysis);

// For formats whose numbers cannot carry a mark: adds the column "Estimated", which names the
// estimates in each row, as in "Avg (38%), Min, Max".
Table WithEstimateColumn(Table table);

}  // namespace ridge
