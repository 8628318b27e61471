#include "import/lone_file.hpp"

#include "import/amd/compute_workload.hpp"
#include "import/amd/launch_columns.hpp"
#include "import/amd/long_csv.hpp"
#include "import/ncu/ncu_csv.hpp"
#include "import/rocprofv3/runs.hpp"
#include "import/traces/viewer_files.hpp"

namespace ridge {

std::optional<Recording> ViewerFileRecording(const std::filesystem::path& path) {
  constexpr size_t kMostBeforeEvents = size_t{4} << 20;
  const auto recording = [&](auto read) {
    return Recording{path, {}, [=](const ImportOptions&, const EventTarget& events) {
                       read(path, *events.builder, events.rank);
                       return Workload();
                     }};
  };
  if (IsChromeTrace(path, kMostBeforeEvents)) return recording(ReadChromeTrace);
  if (IsPerfettoTrace(path)) return recording(ReadPerfettoTrace);
  return std::nullopt;
}

Recording LoneFileRecording(const std::filesystem::path& path, size_t preamble_bytes) {
  if (path.extension() == ".ncu-rep") {
    throw Error("{0} is in ncu's own format; convert it with `ncu --import {0} --csv --page raw`",
                path.string());
  }
  ProcessFiles process;
  if (const bool is_rocpd = IsRocpd(path); is_rocpd || IsRocprofv3Json(path)) {
    (is_rocpd ? process.database : process.json) = path;
    return SingleProcessRecording(process);
  }
  if (std::optional<Recording> trace = ViewerFileRecording(path)) return std::move(*trace);
  const CsvFile file(path, {.preamble_bytes = preamble_bytes});
  if (IsNcuCsv(file.Header()))
    return {path, [=](const ImportOptions& options) { return ReadNcuCsv(path, options); }};
  FindLaunchColumns(file);
  if (!file.Header().Has("agentid")) {
    return {path, [=](const ImportOptions& options) { return ReadLoneAmdCsv(path, options); }};
  }
  (IsLongForm(file.Header()) ? process.csv.counters : process.csv.kernel_trace) = path;
  return SingleProcessRecording(process);
}

}  // namespace ridge
