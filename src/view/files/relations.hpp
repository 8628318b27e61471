#pragma once

#include <vector>

#include "tables/report.hpp"
#include "tables/table.hpp"

namespace ridge {

// The report as relational tables, each named by its `id`, for the CSV and SQLite writers.
// docs/output.md describes them.
std::vector<Table> Relations(const Report& report);

}  // namespace ridge
