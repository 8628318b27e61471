#include "import/totals/totals_files.hpp"

#include "import/amd/analysis_database.hpp"
#include "import/totals/hatchet_reader.hpp"
#include "import/totals/statistics_table.hpp"

namespace ridge {

std::optional<Recording> TotalsRecording(const std::filesystem::path& path) {
  const auto recording = [&](Workload (*read)(const std::filesystem::path&)) {
    return Recording{path, [=](const ImportOptions&) { return read(path); }};
  };
  if (IsHatchet(path)) return recording(ReadHatchet);
  if (HasKernelStatistics(path)) return recording(ReadKernelStatistics);
  if (IsAnalysisDatabase(path)) return recording(ReadAnalysisDatabase);
  return std::nullopt;
}

}  // namespace ridge
