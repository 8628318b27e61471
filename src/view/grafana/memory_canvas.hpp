#pragma once

#include <string>

#include "metrics/layout.hpp"
#include "view/grafana/panels.hpp"

namespace ridge::grafana {

struct Canvas {
  Panel panel;
  int height = 0;  // In rows of the dashboard's grid.
};

// The memory chart as a Canvas panel: a box for each memory, and the traffic above each arrow.
Canvas MemoryCanvas(const std::string& route, const TableLayout& table, const Device& device);

}  // namespace ridge::grafana
