#pragma once

#include "report/json_writer.hpp"
#include "report/report.hpp"

// Comparisons in JSON. Each function adds members to an object that is open.
namespace ridge {

// `paired_by`, `verdict` and `speedup`.
void WriteJudgement(const KernelPair& pair, JsonWriter& json);

// `comparisons`.
void WriteComparisons(const Report& report, JsonWriter& json);

}  // namespace ridge
