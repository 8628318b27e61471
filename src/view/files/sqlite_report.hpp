#pragma once

#include <filesystem>

#include "tables/report.hpp"

namespace ridge {

// Makes a new database that holds the report's relations.
void WriteSqliteReport(const Report& report, const std::filesystem::path& path);

}  // namespace ridge
