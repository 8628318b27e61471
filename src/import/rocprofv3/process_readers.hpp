#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "import/import.hpp"
#include "import/rocprofv3/agents.hpp"
#include "import/run_builder.hpp"

// The three forms in which rocprofv3 writes what one process did. `name` names the pass.
namespace ridge {

class CsvFile;

inline constexpr std::string_view kJsonRoot = "rocprofiler-sdk-tool";

// Any of these may be empty.
struct ProcessCsvFiles {
  std::filesystem::path counters;
  std::filesystem::path kernel_trace;
  std::filesystem::path agents;
  std::filesystem::path markers;
  std::vector<std::filesystem::path> api_traces;
  std::filesystem::path copies;
  std::filesystem::path allocations;

  // One of the files that have more than kernels; empty if there is none.
  [[nodiscard]] const std::filesystem::path& FileOfOtherEvents() const;
};

// `anchor` is a column that the file must have. An unusable file costs only what it holds.
void ReadIfUsable(const std::filesystem::path& path, std::string_view anchor,
                  std::vector<Note>& notes, const std::function<void(CsvFile&)>& read);

Run ReadRocprofv3Csv(const ProcessCsvFiles& files, const std::string& name,
                     const ImportOptions& options);

Note CutOffJsonNote(const std::filesystem::path& path);
bool IsRocprofv3Json(const std::filesystem::path& path);
Run ReadRocprofv3Json(const std::filesystem::path& path, const std::string& name,
                      const ImportOptions& options);

bool IsRocpd(const std::filesystem::path& path);
Run ReadRocpd(const std::filesystem::path& path, const std::string& name,
              const ImportOptions& options);

// The last step of each of the readers above.
Run FinishProcess(RunBuilder&& builder, MarkerRanges& ranges, const Agents& agents);

}  // namespace ridge
