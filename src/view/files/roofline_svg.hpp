#pragma once

#include <string>

#include "tables/roofline_plot.hpp"

namespace ridge {

// A standalone picture, with no script and no reference to another file.
std::string RooflineSvg(const RooflinePlot& plot);

}  // namespace ridge
