#pragma once

#include <filesystem>

namespace ridge {

// Where the table that a profiler wrote to `csv` is now: it may have been gzipped or resaved.
inline std::filesystem::path TablePath(const std::filesystem::path& csv) {
  for (const char* extension : {".csv", ".csv.gz", ".CSV"}) {
    std::filesystem::path path = csv;
    if (exists(path.replace_extension(extension))) return path;
  }
  return csv;
}

}  // namespace ridge
