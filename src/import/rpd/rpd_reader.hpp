#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "import/recording.hpp"

namespace ridge {

// Nothing unless it is a database of AMD's rocmProfileData.
std::optional<Recording> RpdRecording(const std::filesystem::path& path);

bool IsRpd(const std::filesystem::path& path);

// "#1 0x2055cf in step(int) at /src/main.hip:170:5". Any part may be missing.
struct RpdFrame {
  std::string function;
  std::string file;  // Without a line, it is the executable or a library.
  uint32_t line = 0;
};
RpdFrame ParseRpdFrame(std::string_view text);

}  // namespace ridge
