#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is a report of Nsight Systems, or its SQLite export.
std::optional<Recording> NsightSystemsRecording(const std::filesystem::path& path);

}  // namespace ridge
