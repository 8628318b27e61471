#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"
#include "report/table.hpp"
#include "report/table_text.hpp"

// Where the wall time of a trace went, for people. The analysis must have its `wall_time`.
namespace ridge {

// The trace's length and size, on one line.
std::string TimelineHeadline(const Analysis& analysis);

// Every table that has something in it. Times are in the presentation's unit.
std::vector<Table> TimelineTables(const Analysis& analysis, const Presentation& presentation);

// What matters most of those, in at most `lines` if its first table fits in them.
std::string TimelineBrief(const Analysis& analysis, const TextStyle& style, size_t lines);

}  // namespace ridge
