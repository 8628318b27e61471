#pragma once

#include <vector>

#include "base/json_writer.hpp"
#include "tables/table.hpp"

namespace ridge {

// Tables of the text report, for the page to show as they are.
void WriteTables(const std::vector<Table>& tables, JsonWriter& json);

}  // namespace ridge
