#pragma once

#include <filesystem>

#include "tables/report.hpp"

namespace ridge {

// Makes `folder`, with a file for each relation and one for each table of the text report.
void WriteCsvReport(const Report& report, Presentation presentation,
                    const std::filesystem::path& folder);

// Whether it holds such a report, and only tables.
bool IsCsvReport(const std::filesystem::path& folder);

}  // namespace ridge
