#include "import/xla/xplane_reader.hpp"

namespace ridge {

std::optional<Recording> XPlaneRecording(const std::filesystem::path&) { return std::nullopt; }

}  // namespace ridge
