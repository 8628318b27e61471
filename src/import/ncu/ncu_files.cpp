#include "import/ncu/ncu_files.hpp"

namespace ridge {

std::optional<Recording> NcuReportRecording(const std::filesystem::path&) { return std::nullopt; }
std::optional<Recording> NcuTextRecording(const std::filesystem::path&) { return std::nullopt; }

}  // namespace ridge
