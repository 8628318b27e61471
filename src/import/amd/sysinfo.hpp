#pragma once

#include <filesystem>
#include <vector>

#include "workload/workload.hpp"

namespace ridge {

// The GPU that a sysinfo.csv of any age describes, with properties named as in 3.3. If the file is
// missing or damaged, the device has what could be read and a note says so.
Device ReadSysinfo(const std::filesystem::path& path, std::vector<Note>& notes);

}  // namespace ridge
