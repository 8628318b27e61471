#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is an XPlane file, as JAX and TensorFlow write.
std::optional<Recording> XPlaneRecording(const std::filesystem::path& path);

}  // namespace ridge
