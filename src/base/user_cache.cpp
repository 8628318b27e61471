#include "base/user_cache.hpp"

#include <cstdlib>

namespace ridge {

std::optional<std::filesystem::path> UserCache() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache && *cache == '/') return cache;
  if (home && *home == '/') return std::filesystem::path(home) / ".cache";
  return std::nullopt;
}

}  // namespace ridge
