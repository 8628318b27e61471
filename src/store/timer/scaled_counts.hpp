#pragma once

#include "store/workload/workload.hpp"

namespace ridge::timer {

// Only a few launches of a top kernel are counted, and where shapes never repeat, each pass is of
// another one. For each counted pass, this adds one in which the kernel's other classes have the
// counts of the most similar counted one, scaled by what the timer saw of both. The workload must
// have the timer's passes.
void AddScaledCounts(Workload& workload);

}  // namespace ridge::timer
