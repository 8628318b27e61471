#pragma once

#include "base/json_writer.hpp"
#include "tables/report.hpp"

// Comparisons in JSON. Each function adds members to an object that is open.
namespace ridge {

// `paired_by`, `verdict` and `speedup`.
void WriteJudgement(const KernelPair& pair, JsonWriter& json);

}  // namespace ridge
