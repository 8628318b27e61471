#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "tables/report.hpp"

namespace ridge {

// The first-level memories, top to bottom. All but the first lead on to L2.
inline constexpr std::array<std::string_view, 4> kFirstLevel{"lds", "l1", "scalar", "instruction"};

// Where an entry goes in the chart.
struct ChartSpot {
  std::string place;  // A box, "l1", or the arrow between two, "l1>l2".
  std::string text;
};

// Unset for an entry that is only in the table.
std::optional<ChartSpot> ChartSpotOf(const Entry& entry);

// Of a box; empty for an arrow.
std::string_view MemoryChartTitle(std::string_view place, Vendor vendor);

// "50%", "1.05M", "idle".
std::string ChartFigureText(const Entry& entry, const MetricValue& value);

// Draws the memory hierarchy, with each entry's value at the box or arrow that its `chart` names.
// It runs from left to right, or from top to bottom if that would be wider than `width`.
std::string MemoryChartText(const TableLayout& layout, std::span<const MetricValue> values,
                            Vendor vendor, size_t width = SIZE_MAX);

}  // namespace ridge
