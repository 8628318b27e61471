#pragma once

#include <vector>

#include "tables/declaration/relation.hpp"

namespace ridge::tables {

// The tables of the CSV and SQLite reports, whose root is a Report. docs/output.md lists them.
const std::vector<Relation>& ReportRelations();

}  // namespace ridge::tables
