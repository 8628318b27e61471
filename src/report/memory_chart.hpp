#pragma once

#include <span>
#include <string>

#include "report/report.hpp"

namespace ridge {

// Draws the memory hierarchy, with each entry's value at the box or arrow that its `chart` names.
std::string MemoryChartText(const TableLayout& layout, std::span<const MetricValue> values,
                            Vendor vendor);

}  // namespace ridge
