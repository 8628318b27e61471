#pragma once

#include "analysis/analysis.hpp"

namespace ridge {

// Adds the findings from `analysis.wall_time`, and ranks all by the share of the wall time that
// they are expected to save.
void AddTimelineFindings(Analysis& analysis);

}  // namespace ridge
