#pragma once

#include "analysis/analysis.hpp"
#include "metrics/catalog.hpp"

namespace ridge {

// Adds the findings from `analysis.wall_time`, and ranks all by the share of the wall time that
// they are expected to save.
void AddTimelineFindings(const Catalog& catalog, Analysis& analysis);

}  // namespace ridge
