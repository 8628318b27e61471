#pragma once

#include <string>

#include "report/roofline_plot.hpp"
#include "report/table.hpp"

namespace ridge {

// The plot in characters, 100 columns wide, with its legend.
std::string RooflineText(const RooflinePlot& plot);

Table CeilingTable(const Roofline& roofline);

// The drawn points of the detailed kernels, and each kernel that has none, with the reason.
Table RooflinePointTable(const Analysis& analysis);

}  // namespace ridge
