#pragma once

#include "metrics/catalog.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

// Whether the workload has counter values and every one of them is 0.
bool AllCountersAreZero(const Workload& workload);

// Turns zeros that no real dispatch can have read into unknown values, and adds a note. Those are
// all of them if nothing else was read, or else a hardware block's whenever its witness is 0 too.
void SetAsideSuspectCounters(const Catalog& catalog, Workload& workload);

}  // namespace ridge
