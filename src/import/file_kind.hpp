#pragma once

#include <filesystem>
#include <optional>

#include "import/recording.hpp"

namespace ridge {

// What a file that is no recording seems to be, as a sentence about it. Nothing if it may be a
// profiler's table, whose reader then says what it lacks.
std::optional<std::string> WhatItSeemsToBe(const std::filesystem::path& path);

// The same for an archive, a web page and the like, which may have a table somewhere inside.
// Nothing for any other file.
std::optional<std::string> WhatItPlainlyIs(const std::filesystem::path& path);

}  // namespace ridge
