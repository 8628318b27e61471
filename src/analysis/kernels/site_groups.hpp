#pragma once

#include "analysis/analysis.hpp"

namespace ridge {

// Adds the groups by operator, shapes, module or line, in no order. If every launch is selected,
// copies and fills count too.
void AddSiteGroups(GroupBy by, Analysis& analysis);

}  // namespace ridge
