#pragma once

#include <vector>

#include "tables/report.hpp"

namespace ridge {

// Throws Error unless standard input and output are a terminal that can show the UI.
void RequireTerminal();

// Lets the user browse the workloads until they quit. With several, the first is the baseline.
void RunTerminalUi(const Catalog& catalog, std::vector<ReportInput> inputs,
                   const MetricOptions& options, size_t top_count, Presentation presentation);

}  // namespace ridge
