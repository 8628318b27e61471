#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "import/csv/csv_file.hpp"
#include "store/workload/workload.hpp"

namespace ridge {

CsvFormat SysinfoFormat();

// The name that a column has in 3.3.
std::string SysinfoProperty(std::string_view column);

// Sets the device's maker, API, architecture and model from its properties.
void NameFromProperties(Device& device);

// The GPU that a sysinfo.csv of any age describes, with properties named as in 3.3. If the file is
// missing or damaged, the device has what could be read and a note says so.
Device ReadSysinfo(const std::filesystem::path& path, std::vector<Note>& notes);

}  // namespace ridge
