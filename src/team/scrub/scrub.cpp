#include "team/scrub/scrub.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/amd/analysis_database.hpp"
#include "import/amd/sysinfo.hpp"
#include "import/host_names.hpp"
#include "import/input_file.hpp"
#include "import/ncu/ncu_report_file.hpp"
#include "import/ncu/ncu_text.hpp"
#include "import/nsys/nsys_files.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "import/rpd/rpd_reader.hpp"
#include "import/traces/viewer_files.hpp"
#include "import/xla/xplane_file.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/records.hpp"
#include "store/build/limits.hpp"
#include "store/native/layout.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/formats.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

constexpr size_t kGlanceBytes = size_t{4} << 10;

std::vector<Property> RecordedProperties(const fs::path& file) {
  std::vector<Note> damage;
  if (CsvStem(file) == "sysinfo") return ReadSysinfo(file, damage).properties;
  std::vector<Property> properties;
  if (file.filename() != native::kRunFile) return properties;
  record::ReadChunks(file, [&](std::string_view chunk) {
    for (const auto& [name, value] : record::Decode<record::Run>(chunk).properties)
      properties.push_back({name, value});
  });
  return properties;
}

// Notes and plots, and System Info as a report has saved it.
bool IsFreeText(const fs::path& file) {
  const fs::path extension = file.extension();
  return extension == ".md" || extension == ".txt" || extension == ".html" || extension == ".svg" ||
         ToLower(CsvStem(file)).ends_with("system_info");
}

// It has the program's whole environment, and only nsys can write the format.
[[noreturn]] void RefuseNsysReport(const fs::path& file) {
  throw Error(
      "{} may hold the program's environment, which Ridge cannot take out of such a report and "
      "never stores. Import what this makes of it:\n  {}",
      file.string(), NsysExportCommand(file));
}

[[noreturn]] void RefuseUnlessPrivate(const fs::path& file) {
  throw Error(
      "{} may hold host names, paths or a command line, which Ridge cannot take out of such a "
      "file. Pass --with-private to store it as it is",
      file.string());
}

// A format that is not known to be harmless is refused, so that a new one is safe from the start.
bool CopyOtherRecording(const Copying& copying) {
  const fs::path& file = copying.file;
  const bool is_csv = !CsvStem(file).empty();
  if (is_csv || ReadFirstBytes(file, kGlanceBytes).find('\0') == std::string::npos) {
    const std::optional<bool> differs = CopyTable(copying, limits::kPreambleBytes);
    if (differs || is_csv) return differs.value_or(false);
  }
  RefuseUnlessPrivate(file);
}

}  // namespace

std::string StoredProperty(std::string_view name, std::string_view value) {
  if (name == "command") return ProgramName(value);
  return std::string(IsHarmlessProperty(name, value) ? value : "");
}

void Scrubber::Learn(const fs::path& file) {
  if (privacy_ == Privacy::kWithPrivate) return;
  if (file.extension() != ".rec") AddHostsNamedBy(file, hosts_);
  for (const auto& [name, value] : RecordedProperties(file)) {
    if (name == "hostname") AddHost(value, hosts_);
    if (name == "command" && std::ranges::count(commands_, value) == 0) commands_.push_back(value);
  }
}

bool Scrubber::Copy(const fs::path& file, const fs::path& copy, bool is_recording) const {
  const Copying copying{file, copy, hosts_};
  if (file.extension() == ".rec") return privacy_ == Privacy::kShared && CopyRecords(copying);
  if (IsRocpd(file)) return CopyRocpd(copying, privacy_);
  if (IsNsysExport(file)) return CopyNsysExport(copying, privacy_);
  if (IsRpd(file)) return CopyRpd(copying, privacy_);
  if (ncu::IsReport(file)) return CopyNcuReport(copying, privacy_);
  if (IsNsysReport(file)) RefuseNsysReport(file);
  if (privacy_ == Privacy::kWithPrivate) return false;
  if (CsvStem(file) == "sysinfo") return CopySysinfo(copying);
  if (file.filename() == "profiling_config.yaml") return CopyProfilingConfig(copying);
  if (!is_recording && IsFreeText(file)) return CopyFreeText(copying, commands_);
  if (IsRocprofv3Json(file)) return CopyRocprofv3Json(copying);
  if (IsChromeTrace(file, limits::kPreambleBytes)) return CopyChromeTrace(copying);
  if (xplane::IsXPlane(file)) return CopyXPlane(copying);
  if (IsAnalysisDatabase(file)) RefuseUnlessPrivate(file);
  if (IsPerfettoTrace(file)) return CopyPerfettoTrace(copying);
  if (is_recording && IsNcuText(file)) return CopyNcuText(copying);
  if (is_recording) return CopyOtherRecording(copying);
  return (!CsvStem(file).empty() || file.extension() == ".tsv") &&
         CopyTable(copying, kGlanceBytes).value_or(false);
}

}  // namespace ridge::team
