#pragma once

#include <vector>

#include "base/json_writer.hpp"
#include "tables/report.hpp"
#include "tables/table.hpp"

// Block 21 in each format.
namespace ridge {

// The samples of each kernel, then the source lines and instructions of the detailed ones.
std::vector<Table> PcSamplingTables(const Analysis& analysis, const Presentation& presentation);

void WritePcProfile(const Analysis& analysis, const KernelPcProfile& profile, JsonWriter& json);

// A row for each workload, kernel, instruction and state.
Table PcSampleRelation(const Report& report);

}  // namespace ridge
