#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "import/rocprofv3/agents.hpp"
#include "import/run_builder.hpp"

// The three forms in which rocprofv3 writes what one process did. `name` names the pass.
namespace ridge {

// Any of these may be empty, but not both of the first two.
struct ProcessCsvFiles {
  std::filesystem::path counters;
  std::filesystem::path kernel_trace;
  std::filesystem::path agents;
  std::filesystem::path markers;
  std::vector<std::filesystem::path> api_traces;
};

Run ReadRocprofv3Csv(const ProcessCsvFiles& files, const std::string& name,
                     const ImportOptions& options);

bool IsRocprofv3Json(const std::filesystem::path& path);
Run ReadRocprofv3Json(const std::filesystem::path& path, const std::string& name,
                      const ImportOptions& options);

bool IsRocpd(const std::filesystem::path& path);
Run ReadRocpd(const std::filesystem::path& path, const std::string& name,
              const ImportOptions& options);

// The last step of each of the readers above.
Run FinishProcess(RunBuilder&& builder, MarkerRanges& ranges, const Agents& agents);

}  // namespace ridge
