#pragma once

#include "report/json_writer.hpp"
#include "timeline/summary.hpp"

namespace ridge {

// Writes the members of a workload's "timeline". docs/tracing.md lists them.
void WriteTimelineSummary(const timeline::Summary& summary, JsonWriter& json);

}  // namespace ridge
