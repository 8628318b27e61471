#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is a database of AMD's rocmProfileData.
std::optional<Recording> RpdRecording(const std::filesystem::path& path);

}  // namespace ridge
