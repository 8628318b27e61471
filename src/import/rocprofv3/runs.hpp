#pragma once

#include <vector>

#include "import/recording.hpp"
#include "import/rocprofv3/process_files.hpp"

namespace ridge {

// Sorts rocprofv3's processes into recordings. Folders pmc_N or pass_N are the passes of one.
// Within a folder, files named after process ids belong together and other prefixes do not.
std::vector<Recording> GroupRocprofv3Runs(const std::vector<ProcessFiles>& processes);

Recording SingleProcessRecording(const ProcessFiles& process);

}  // namespace ridge
