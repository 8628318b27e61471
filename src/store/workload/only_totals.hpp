#pragma once

#include <string_view>

#include "store/workload/workload.hpp"

// Some files hold nothing but totals. Each dispatch of such a workload stands for a row of the
// file: launches of one kernel, on one GPU and in one stack of ranges.
namespace ridge {

// The code of the note that every such workload has.
inline constexpr std::string_view kOnlyTotalsNote = "only_totals";

bool HasOnlyTotals(const Workload& workload);

// Throws Error for such a workload. `purpose` is what was asked for, such as "--stream".
void RequireSingleLaunches(const Workload& workload, std::string_view purpose);

// For AppendProcess, before the dispatches. Throws Error if one of the two has single launches.
void AppendTotals(Workload& job, const Workload& rank);

}  // namespace ridge
