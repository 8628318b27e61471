#pragma once

#include "tables/report.hpp"
#include "tables/table.hpp"

// The verdict on whole runs, as tables of the CSV and SQLite reports. docs/output.md has the
// columns.
namespace ridge {

Table ComparisonTotalsRelation(const Report& report);
Table ComparisonAccountRelation(const Report& report);

}  // namespace ridge
