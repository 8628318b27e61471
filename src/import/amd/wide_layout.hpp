#pragma once

#include <filesystem>
#include <vector>

#include "import/csv/csv_file.hpp"
#include "import/import.hpp"
#include "store/workload/dispatch_match.hpp"

// rocprof-compute's wide layouts. Times come from the folder's timestamps.csv if there is one.
namespace ridge {

// `joined` is a pmc_perf.csv: the passes as rocprof-compute joined them. The level files beside
// it become further passes.
Workload ReadJoinedWideLayout(CsvFile& joined, const CounterFilter& wanted, MatchBy by);

// `passes` are files like pmc_perf_3.csv and the level files, which it never joined. There is at
// least one.
Workload ReadUnjoinedWideLayout(const std::vector<std::filesystem::path>& passes,
                                const CounterFilter& wanted, MatchBy by);

}  // namespace ridge
