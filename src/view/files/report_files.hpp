#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tables/roofline_plot.hpp"
#include "tables/table.hpp"

// A report as CSV, SQLite and SVG, which docs/output.md describes.
namespace ridge {

// Makes `folder`, with a file for each relation and one for each table of the text report.
void WriteCsvReport(const Report& report, const std::vector<Table>& text_tables,
                    const std::filesystem::path& folder);

// Whether it holds such a report, and only tables.
bool IsCsvReport(const std::filesystem::path& folder);

// Makes a new database that holds the report's relations.
void WriteSqliteReport(const Report& report, const std::filesystem::path& path);

// A standalone picture, with no script and no reference to another file.
std::string RooflineSvg(const RooflinePlot& plot);

}  // namespace ridge
