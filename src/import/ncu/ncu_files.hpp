#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is a report of Nsight Compute, or the text that it prints.
std::optional<Recording> NcuReportRecording(const std::filesystem::path& path);
std::optional<Recording> NcuTextRecording(const std::filesystem::path& path);

}  // namespace ridge
