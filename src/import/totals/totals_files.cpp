#include "import/totals/totals_files.hpp"

namespace ridge {

std::optional<Recording> TotalsRecording(const std::filesystem::path&) { return std::nullopt; }

}  // namespace ridge
