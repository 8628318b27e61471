#pragma once

#include <cstdlib>
#include <filesystem>

namespace ridge {

inline std::filesystem::path RocmFolder() {
  const char* folder = std::getenv("ROCM_PATH");
  return folder && *folder ? folder : "/opt/rocm";
}

}  // namespace ridge
