#pragma once

#include "metrics/layout.hpp"
#include "view/grafana/panels.hpp"

namespace ridge::grafana {

// The memory chart as a Canvas panel: a box for each memory, and the traffic above each arrow.
Panel MemoryCanvas(const TableLayout& table, const Device& device);

}  // namespace ridge::grafana
