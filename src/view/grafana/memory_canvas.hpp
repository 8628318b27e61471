#pragma once

#include "metrics/layout.hpp"
#include "view/grafana/panels.hpp"

namespace ridge::grafana {

// The memory chart as a Canvas panel: a box for each memory, and the traffic above each arrow.
// Its `gridPos` has the height that it needs.
Json MemoryCanvasPanel(const std::string& route, const TableLayout& table, Vendor vendor);

}  // namespace ridge::grafana
