#pragma once

#include <filesystem>
#include <vector>

#include "import/import.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {

// The runs in the files that rocprof-compute's own collector writes from 3.11 on: for each pass and
// process, counters_<pass>_<pid>.csv.gz and the dispatch_ and kernel_symbols_ files of that name.
// `counter_files` are the first kind, in order.
std::vector<Run> ReadNativeToolPasses(const std::vector<std::filesystem::path>& counter_files,
                                      const CounterFilter& wanted, RunBuilder::Runs runs_in_pass);

// The node ids of all GPUs in the agents_ file beside `counter_file`, in order. Empty without one.
std::vector<int32_t> ReadGpuNodes(const std::filesystem::path& counter_file);

}  // namespace ridge
