// The databases of Nsight Systems and RPD. Each has a table of strings, in which the names of
// kernels lie among arguments, paths and the program's output, so a string goes by what uses it.
#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/nsys/stacks.hpp"
#include "import/rpd/rpd_reader.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/database.hpp"

namespace ridge::team {
namespace {

// Of several uses, the last here counts.
enum class Use : uint8_t { kThread, kFrame, kPath, kName };

class Strings {
 public:
  Strings(const Copying& copying, Privacy privacy)
      : hosts_(copying.hosts), is_shared_(privacy == Privacy::kShared) {}

  void Note(int64_t id, Use use) { uses_[id] = std::max(uses_[id], use); }
  // Each word of `columns` is one that has ids.
  void Note(ReadOnlyDatabase& database, std::string_view table, std::string_view columns, Use use) {
    const auto count = static_cast<int>(Split(columns, ' ').size());
    database.ForEachRowOf(table, columns, [&](const SqlRow& row) {
      for (int column = 0; column < count; ++column) {
        if (const std::optional<int64_t> id = row.Integer(column)) Note(*id, use);
      }
    });
  }

  TextRule Rule() {
    return {[this](std::string_view text, std::string_view id) { return Stored(text, id); }, "id"};
  }

 private:
  // As much as a report shows, and in a folder that still tells whether it is the user's.
  std::string StoredPath(std::string_view path) {
    const std::string& name = files_.NameOf(path);
    if (timeline::IsOwnSource(path) || path.find('/') == path.npos) return name;
    return (name.find('/') == name.npos ? "/usr/lib/" : "/site-packages/") + name;
  }

  std::string Stored(std::string_view text, std::string_view id) {
    const auto found = uses_.find(ParseInteger(id).value_or(-1));
    if (found == uses_.end()) return "";
    if (!is_shared_ || found->second == Use::kName) return std::string(text);
    if (found->second == Use::kThread && nsys::IsProfilersThread(text)) return "[NSys]";
    if (found->second == Use::kThread) return HarmlessThreadName(text, hosts_);
    if (found->second == Use::kPath) return StoredPath(text);
    const RpdFrame frame = ParseRpdFrame(text);
    return Format("#0 0x0{}{}", frame.function.empty() ? "" : " in " + frame.function,
                  frame.line == 0 ? "" : Format(" at {}:{}", StoredPath(frame.file), frame.line));
  }

  std::span<const std::string> hosts_;
  bool is_shared_;
  timeline::SourceFiles files_{Privacy::kShared};
  std::unordered_map<int64_t, Use> uses_;
};

void NoteNsysStrings(ReadOnlyDatabase& database, Strings& strings) {
  strings.Note(database, "CUPTI_ACTIVITY_KIND_KERNEL", "demangledName shortName mangledName",
               Use::kName);
  for (const char* table :
       {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_OVERHEAD", "PROFILER_OVERHEAD",
        "OSRT_API", "NVTX_EVENTS", "CUBLAS_EVENTS", "CUDNN_EVENTS", "MPI_COLLECTIVES_EVENTS",
        "MPI_P2P_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"}) {
    strings.Note(database, table, "nameId|textId", Use::kName);
  }
  for (const char* table : {"CUDA_CALLCHAINS", "OSRT_CALLCHAINS", "SAMPLING_CALLCHAINS"}) {
    strings.Note(database, table, "symbol", Use::kName);
    strings.Note(database, table, "module", Use::kPath);
  }
  strings.Note(database, "ThreadNames", "nameId", Use::kThread);
  database.ForEachRowOf(
      "NVTX_EVENTS", "jsonText",
      [&](const SqlRow& row) {
        const std::optional<nsys::PythonPayload> payload = nsys::ParsePythonPayload(row.Text(0));
        if (!payload) return;
        for (const nsys::PythonPayload::Frame& frame : payload->frames) {
          strings.Note(frame.function, Use::kName);
          strings.Note(frame.file, Use::kPath);
        }
      },
      "WHERE jsonText IS NOT NULL");
}

bool IsCommand(std::string_view setting) {
  return setting.starts_with("PROCESS_") &&
         (setting.ends_with(":COMMAND") || setting.find(":ARGUMENT_") != setting.npos);
}

// Of a row in one of the tables of names and values.
std::string StoredSetting(std::string_view value, std::string_view name, Privacy privacy) {
  const bool is_private = name == "Hostname" || IsCommand(name);
  if (is_private && privacy == Privacy::kWithPrivate) return std::string(value);
  if (name.ends_with(":COMMAND")) return ProgramName(value);
  const bool is_known = name.ends_with("DriverVersion") || name.starts_with("EXPORT_SCHEMA_") ||
                        name.starts_with("EXPORT_PRODUCT_") ||
                        name.starts_with("LINUX_PERF_OPTIONS:SAMPL");
  return std::string(is_known ? value : "");
}

}  // namespace

bool CopyNsysExport(const Copying& copying, Privacy privacy) {
  ReadOnlyDatabase database(copying.file);
  Strings strings(copying, privacy);
  NoteNsysStrings(database, strings);
  const auto is_shared = privacy == Privacy::kShared;
  TextRules rules;
  rules["StringIds.value"] = strings.Rule();
  for (const char* column :
       {"ENUM_*", "NVTX_EVENTS.text", "NVTX_PAYLOAD_SCHEMAS.name", "TARGET_INFO_GPU.name",
        "TARGET_INFO_GPU.chipName", "TARGET_INFO_CUDA_GPU.name", "TARGET_INFO_GPU_METRICS.*Name",
        "TARGET_INFO_SESSION_START_TIME.utcTime", "*META_DATA*.name",
        "TARGET_INFO_SYSTEM_ENV.name*"}) {
    rules[column] = {KeepText};
  }
  // Of the environment, only the rank that it told stays.
  const std::optional<int32_t> rank = nsys::StatedRank(database);
  rules["*META_DATA*.value"] = rules["TARGET_INFO_SYSTEM_ENV.value"] = {
      [&](std::string_view value, std::string_view name) {
        return rank && name == "DeviceEnvironment" ? Format("MPI_RANK={}", *rank)
                                                   : StoredSetting(value, name, privacy);
      },
      "name"};
  rules["DIAGNOSTIC_EVENT.text"] = {[&](std::string_view text, auto) {
    return WithoutHosts(nsys::WarningToPassOn(text), copying.hosts);
  }};
  rules["NVTX_EVENTS.jsonText"] = {[](std::string_view json, auto) {
    const std::optional<nsys::PythonPayload> payload = nsys::ParsePythonPayload(json);
    return payload ? JsonOf(*payload) : "";
  }};
  rules["PROCESSES.name"] = {[&](std::string_view name, auto) {
    return is_shared ? HarmlessForeignProcessName(name, copying.hosts) : std::string(name);
  }};
  rules["TARGET_INFO_NVTX_CUDA_STREAM.name"] = {[&](std::string_view name, auto) {
    return is_shared ? HarmlessThreadName(name, copying.hosts) : std::string(name);
  }};
  return CopyDatabase(copying, rules);
}

bool CopyRpd(const Copying& copying, Privacy privacy) {
  ReadOnlyDatabase database(copying.file);
  Strings strings(copying, privacy);
  Strings own_arguments(copying, privacy);
  strings.Note(database, "rocpd_api", "apiName_id category_id domain_id", Use::kName);
  strings.Note(database, "rocpd_op", "description_id opType_id", Use::kName);
  strings.Note(database, "rocpd_kernelapi", "kernelName_id", Use::kName);
  strings.Note(database, "rocpd_stackframe", "name_id", Use::kFrame);
  // A marker's argument is the name of its range.
  Strings& arguments = database.HasRows("rocpd_ustring") ? own_arguments : strings;
  database.ForEachRowOf(
      "rocpd_api", "args_id apiName_id",
      [&](const SqlRow& row) { arguments.Note(row.Or(0), Use::kName); },
      "WHERE apiName_id IN (SELECT id FROM rocpd_string WHERE string = 'UserMarker')");
  TextRules rules;
  rules["rocpd_string.string"] = strings.Rule();
  rules["rocpd_ustring.string"] = own_arguments.Rule();
  rules["rocpd_monitor.*Type"] = rules["rocpd_metadata.tag"] = {KeepText};
  rules["rocpd_monitor.value"] = rules["rocpd_metadata.value"] = {
      [](std::string_view text, auto) { return std::string(ParseNumber(text) ? text : ""); }};
  return CopyDatabase(copying, rules);
}

}  // namespace ridge::team
