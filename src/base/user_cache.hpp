#pragma once

#include <filesystem>
#include <optional>

namespace ridge {

// $XDG_CACHE_HOME or ~/.cache, which need not exist; nothing for a user without a home.
std::optional<std::filesystem::path> UserCache();

}  // namespace ridge
