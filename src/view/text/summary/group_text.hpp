#pragma once

#include <string>

#include "analysis/analysis.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {

// The detailed groups of `analyze --by`, and the others in one row.
Table GroupTable(const Analysis& analysis);

// That table as the whole summary.
std::string GroupSummary(const Analysis& analysis, const TextStyle& style);

}  // namespace ridge
