#include "import/nsys/nsys_files.hpp"

namespace ridge {

std::optional<Recording> NsightSystemsRecording(const std::filesystem::path&) {
  return std::nullopt;
}

}  // namespace ridge
