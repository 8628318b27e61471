#pragma once

#include <cstddef>
#include <filesystem>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is a Perfetto or Chrome trace.
std::optional<Recording> ViewerFileRecording(const std::filesystem::path& path);

// A file that is a recording by itself, told by its contents whatever its name. Throws Error,
// saying what is wrong with it, if it is none.
Recording LoneFileRecording(const std::filesystem::path& path, size_t preamble_bytes);

}  // namespace ridge
