#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "metrics/catalog.hpp"
#include "workload/workload.hpp"

namespace ridge {

struct DispatchTableOptions {
  // The metrics to add, as `-b` takes them. None: the Speed-of-Light metrics and every raw counter.
  std::vector<std::string> block_tokens;
  Normalization normalization = Normalization::kPerKernel;
};

// A CSV file with a row per dispatch. A cell is empty unless its inputs were measured for that
// very dispatch. The workload's devices must have been completed.
void WriteDispatchTable(const Catalog& catalog, const Workload& workload,
                        const DispatchTableOptions& options, const std::filesystem::path& path);

}  // namespace ridge
