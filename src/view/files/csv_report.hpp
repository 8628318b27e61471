#pragma once

#include <filesystem>
#include <vector>

#include "tables/report.hpp"
#include "tables/table.hpp"

namespace ridge {

// Makes `folder`, with a file for each relation and one for each table of the text report.
void WriteCsvReport(const Report& report, const std::vector<Table>& text_tables,
                    const std::filesystem::path& folder);

// Whether it holds such a report, and only tables.
bool IsCsvReport(const std::filesystem::path& folder);

}  // namespace ridge
