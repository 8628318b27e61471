#pragma once

#include <vector>

#include "tables/report.hpp"
#include "tables/table.hpp"

// Block 21.
namespace ridge {

// The samples of each kernel, then the source lines and instructions of the detailed ones.
std::vector<Table> PcSamplingTables(const Analysis& analysis, const Presentation& presentation);

}  // namespace ridge
