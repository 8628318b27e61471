#include "import/rpd/rpd_reader.hpp"

namespace ridge {

std::optional<Recording> RpdRecording(const std::filesystem::path&) { return std::nullopt; }

}  // namespace ridge
