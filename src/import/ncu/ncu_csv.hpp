#pragma once

#include <filesystem>

#include "import/csv/csv_header.hpp"
#include "import/import.hpp"

namespace ridge {

bool IsNcuCsv(const CsvHeader& header);

// What `ncu --csv` printed, with or without the program's own output before it.
Workload ReadNcuCsv(const std::filesystem::path& path, const ImportOptions& options);

}  // namespace ridge
