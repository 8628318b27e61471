#pragma once

#include <string_view>

#include "import/import.hpp"

namespace ridge {

// Columns in which `ridge export` keeps what the format has no place for.
inline constexpr std::string_view kLaunchClassColumn = "Launch_Class";
inline constexpr std::string_view kEstimatedDurationColumn = "Estimated_Duration_ns";

// `wanted`, and those columns, which are read as if they were counters.
CounterFilter WithRotationColumns(CounterFilter wanted);

// Marks the launches that have an estimated duration, and removes that column.
void AdoptEstimatedDurations(Workload& workload);

// For wide tables of multiplexed data, where a row has only the counters of one pass and empty
// cells for the rest: makes a pass of each set of counters, and sorts the launches into classes.
void SeparateRotatedPasses(Workload& workload);

}  // namespace ridge
