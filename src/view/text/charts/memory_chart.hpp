#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "metrics/layout.hpp"
#include "metrics/metric_value.hpp"

namespace ridge {

// "50%", "1.05M", "idle".
std::string ChartFigureText(const Entry& entry, const MetricValue& value);

// Draws the memory hierarchy, with each entry's value at the box or arrow that its `chart` names.
// It runs from left to right, or from top to bottom if that would be wider than `width`.
std::string MemoryChartText(const TableLayout& table, std::span<const MetricValue> values,
                            const Device& device, size_t width = SIZE_MAX);

}  // namespace ridge
