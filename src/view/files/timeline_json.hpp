#pragma once

#include "analysis/program/summary.hpp"
#include "base/json_writer.hpp"

namespace ridge {

// Writes the members of a workload's "timeline". docs/tracing.md lists them.
void WriteTimelineSummary(const timeline::Summary& summary, JsonWriter& json);

}  // namespace ridge
