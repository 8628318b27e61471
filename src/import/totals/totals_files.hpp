#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is what a tool has left of a recording: each kernel's totals, or
// rocprof-compute's analysis.
std::optional<Recording> TotalsRecording(const std::filesystem::path& path);

}  // namespace ridge
