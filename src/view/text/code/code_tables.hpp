#pragma once

#include <span>

#include "analysis/code/code_report.hpp"
#include "tables/table.hpp"

// The tables of `ridge isa`. Where there are more than `most_rows`, the weightiest are kept.
namespace ridge {

Table FunctionTable(std::span<const FunctionReport* const> functions);
Table LoopTable(const FunctionReport& function, size_t most_rows);
Table WaitTable(const FunctionReport& function);
Table LineTable(const FunctionReport& function);
// The source lines that PC samples cost the most, or in code without lines the instructions.
Table HotspotTable(const FunctionReport& function, size_t most_rows);

}  // namespace ridge
