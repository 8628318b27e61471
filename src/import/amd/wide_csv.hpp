#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "import/amd/launch_columns.hpp"
#include "import/csv/csv_file.hpp"
#include "import/import.hpp"

namespace ridge {

struct WideCounter {
  size_t column;
  std::string name;  // Canonical.
};

// The wanted counters among the columns of a file that has a row for each launch.
std::vector<WideCounter> FindWideCounters(const CsvFile& file, const CounterFilter& wanted);

// The file's launches, in the order of their ids, with one pass if there are any `counters`.
Workload ReadWideCsv(CsvFile& file, const LaunchColumns& launches,
                     const std::vector<WideCounter>& counters);

}  // namespace ridge
