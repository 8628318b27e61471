#pragma once

#include <string>

#include "tables/roofline_plot.hpp"
#include "tables/table.hpp"

namespace ridge {

// The plot in characters, with its axes in `width` columns and `height` lines, then its legend.
std::string RooflineText(const RooflinePlot& plot, size_t width = 98, size_t height = 25);

// A sentence for each point whose operations are extrapolated.
std::vector<std::string> RooflineBoundsText(const Analysis& analysis);

Table CeilingTable(const Roofline& roofline);

// The drawn points of the detailed kernels, and each kernel that has none, with the reason.
Table RooflinePointTable(const Analysis& analysis);

}  // namespace ridge
