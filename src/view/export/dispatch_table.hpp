#pragma once

#include <filesystem>

#include "analysis/kernels/metric_columns.hpp"

namespace ridge {

// A CSV file with a row per dispatch, and with every raw counter if no block is chosen. A cell is
// empty unless its inputs were measured for that very dispatch.
void WriteDispatchTable(const Catalog& catalog, const Workload& workload,
                        const MetricChoice& choice, const std::filesystem::path& path);

}  // namespace ridge
