#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is a report of Nsight Systems, or its SQLite export. Reading a report runs
// `nsys export`.
std::optional<Recording> NsightSystemsRecording(const std::filesystem::path& path);

bool IsNsysReport(const std::filesystem::path& path);
bool IsNsysExport(const std::filesystem::path& path);

// What the user can type to export a report.
std::string NsysExportCommand(const std::filesystem::path& report);

}  // namespace ridge
