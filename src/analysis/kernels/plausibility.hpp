#pragma once

#include "analysis/analysis.hpp"

namespace ridge {

// Notes the detailed kernels' values that lie above their peak, and estimates that leave out many
// of a kernel's launches. The values keep their numbers.
void AddPlausibilityNotes(Analysis& analysis);

}  // namespace ridge
