#include "import/nsys/nsys_files.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "import/host_names.hpp"
#include "import/input_file.hpp"
#include "import/nsys/export_reader.hpp"
#include "import/nsys/session.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kReportStart = "NVIDIA Tegra Profiler Report";
// A report has the environment near its start, as plain text.
constexpr size_t kReportHeaderBytes = size_t{256} << 10;

std::string ForShell(const fs::path& path) {
  std::string word = (path.native().starts_with('-') ? "./" : "") + path.native();
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  for (size_t at = 0; (at = word.find('\'', at)) != std::string::npos; at += 4)
    word.replace(at, 1, R"('\'')");
  return '\'' + word + '\'';
}

fs::path ExportBeside(fs::path report) { return report.replace_extension(".sqlite"); }

fs::path FindNsys(const fs::path& report) {
  try {
    return fs::absolute(FindProgram("nsys"));
  } catch (const Error&) {
    std::error_code absent;
    const fs::path beside = ExportBeside(report);
    throw Error(
        "{} is a report of Nsight Systems, which only nsys can read, and there is no nsys in PATH. "
        "Export it on a machine that has one, and give -p the result{}:\n  {}",
        report.string(),
        beside != report && fs::exists(beside, absent)
            ? Format(", which {} may already be", beside.string())
            : "",
        NsysExportCommand(report));
  }
}

// Throws Error, with what nsys said, unless `output` is an export afterwards.
void Export(const fs::path& report, const fs::path& output, bool with_json) {
  std::vector<std::string> command{FindNsys(report), "export", "--type", "sqlite"};
  if (with_json) command.insert(command.end(), {"--include-json", "true"});
  command.insert(command.end(), {"--output", output, fs::absolute(report)});
  const fs::path errors = output.parent_path() / "errors";
  const ProgramOutput run = RunForOutput(command, output.parent_path(), "/dev/null", errors);
  if (run.status == 0 && exists(output) && IsNsysExport(output)) return;
  static const RE2 kProgress(R"((?:\[=*\d+%[ =]*\]|[\x00-\x20])+)", RE2::Latin1);
  constexpr size_t kMostQuoted = 400;
  std::string said = run.text + ' ' + (exists(errors) ? ReadFirstBytes(errors, kMostQuoted) : "");
  RE2::GlobalReplace(&said, kProgress, " ");
  throw Error(
      "nsys could not export {}, and {}. The report may be incomplete, or from a newer nsys. The "
      "command for it is:\n  {}",
      report.string(),
      Trim(said).empty() ? Format("ended with status {}", run.status)
                         : Format("said \"{}\"", Trim(said).substr(0, kMostQuoted)),
      NsysExportCommand(report));
}

void ReadReport(const fs::path& report, TraceBuilder& builder, int32_t rank) {
  if (report.extension() == ".gz")
    throw Error("{} is a gzipped report of Nsight Systems; unpack it with gunzip first",
                report.string());
  const TemporaryFolder folder;
  const fs::path exported = fs::absolute(folder.Path() / "report.sqlite");
  Export(report, exported, /*with_json=*/false);
  // Older versions lack the option, and it can double the size of an export.
  if (ReadOnlyDatabase database(exported); nsys::LacksPythonStacks(database)) {
    const fs::path fuller = exported.parent_path() / "with_json.sqlite";
    try {
      Export(report, fuller, /*with_json=*/true);
      fs::rename(fuller, exported);
    } catch (const Error&) {
      // The reader notes what is missing.
    }
  }
  std::vector<std::string> hosts;
  AddHostsNamedBy(exported, hosts);
  builder.SetHosts(std::move(hosts));
  nsys::ReadExport(exported, report.filename(), builder, rank);
}

}  // namespace

bool IsNsysReport(const fs::path& path) {
  return ReadFirstBytes(path, kReportStart.size()) == kReportStart;
}

bool IsNsysExport(const fs::path& path) {
  if (!IsSqlite(path)) return false;
  ReadOnlyDatabase database(path);
  const auto has = [&](const char* table) { return !database.Columns(table).empty(); };
  return has("StringIds") &&
         std::ranges::any_of(
             std::array{"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_RUNTIME",
                        "CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                        "NVTX_EVENTS", "OSRT_API", "ANALYSIS_DETAILS", "ThreadNames",
                        "META_DATA_EXPORT", "EXPORT_META_DATA", "TARGET_INFO_GPU"},
             has);
}

std::string NsysExportCommand(const fs::path& report) {
  return Format("nsys export --type sqlite --output {} {}", ForShell(ExportBeside(report)),
                ForShell(report));
}

std::optional<Recording> NsightSystemsRecording(const fs::path& path) {
  const bool is_report = IsNsysReport(path);
  if (!is_report && !IsNsysExport(path)) return std::nullopt;
  Recording recording{path};
  if (is_report) {
    recording.stated_rank = nsys::RankInEnvironment(ReadFirstBytes(path, kReportHeaderBytes));
  } else {
    ReadOnlyDatabase database(path);
    recording.stated_rank = nsys::StatedRank(database);
  }
  recording.read_with_events = [path, is_report, stated = recording.stated_rank](
                                   const ImportOptions&, const EventTarget& events) {
    const int32_t rank = events.rank.value_or(stated.value_or(0));
    if (is_report) {
      ReadReport(path, *events.builder, rank);
    } else {
      nsys::ReadExport(path, path.filename(), *events.builder, rank);
    }
    return Workload();
  };
  return recording;
}

}  // namespace ridge
