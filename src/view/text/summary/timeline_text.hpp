#pragma once

#include <string>

#include "analysis/analysis.hpp"
#include "view/text/format/table_text.hpp"

// Where the wall time of a trace went, for the summary. The analysis must have its `wall_time`.
namespace ridge {

// What matters most, in at most `lines` if the GPU's time fits in them.
std::string TimelineBrief(const Analysis& analysis, const TextStyle& style, size_t lines);

}  // namespace ridge
