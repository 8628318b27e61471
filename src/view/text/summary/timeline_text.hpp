#pragma once

#include <string>

#include "analysis/analysis.hpp"
#include "view/text/format/table_text.hpp"

// Where the wall time of a trace went, for the summary. The analysis must have its `wall_time`.
namespace ridge {

// What matters most, in at most `lines` if the GPU's time fits in them.
std::string TimelineBrief(const Analysis& analysis, const TextStyle& style, size_t lines);

// The opening of a profile's summary: how busy the GPU was; then where the rest of the time went,
// and how much of it counting disturbed.
std::string GpuLoadText(const Analysis& analysis);
std::string WallTimeText(const Analysis& analysis);

}  // namespace ridge
