#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/program/summary.hpp"
#include "tables/report.hpp"
#include "tables/table.hpp"

namespace ridge {

// Where the wall time of a trace went.
struct SummaryTables {
  Table uses, gpus, gaps, copies, calls, ranges, steps, functions, waits, threads, counters, course;
};

// Without a unit, they are for the summary: rounded, and narrow enough for the screen.
SummaryTables TabulateTimeline(const timeline::Summary& summary, std::optional<TimeUnit> unit);

// Those that have something in them. The analysis must have its `wall_time`, for the next too.
std::vector<Table> TimelineTables(const Analysis& analysis, const Presentation& presentation);

// The trace's length and size, on one line.
std::string TimelineHeadline(const Analysis& analysis);

std::string_view UseText(timeline::Use use);
// A sentence on what is left out because counting disturbed it; empty if nothing is.
std::string DisturbanceText(const timeline::Summary& summary);

}  // namespace ridge
