#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it has each kernel's totals, and no single launches.
std::optional<Recording> TotalsRecording(const std::filesystem::path& path);

}  // namespace ridge
