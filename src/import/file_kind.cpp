#include "import/file_kind.hpp"

namespace ridge {

std::optional<std::string> WhatItSeemsToBe(const std::filesystem::path&) { return std::nullopt; }

}  // namespace ridge
