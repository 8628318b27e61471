#include "import/rpd/rpd_reader.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/database_trace.hpp"
#include "import/read_only_database.hpp"
#include "record/api_names.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

bool Has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// The tracer records its own work among the program's calls.
bool IsTracersOwn(std::string_view call) {
  return call.ends_with("::writeRows") || call.ends_with("_callback") || call == "BLOCKING" ||
         call == "rpdflush";
}

bool IsOfGpuApi(std::string_view call) {
  return std::ranges::any_of(std::array{"hip", "hsa_", "cu", "nccl", "rccl", "__hip"},
                             [&](const char* start) { return call.starts_with(start); });
}

// From a type such as "CopyHostToDevice" or "MEMORY_COPY_HOST_TO_DEVICE", or else a hipMemcpyKind.
std::string_view DirectionName(std::string type, std::optional<int64_t> kind) {
  std::erase(type, '_');
  for (const bool from_host : {false, true}) {
    for (const bool to_host : {false, true}) {
      if (Has(type, Format("{}to{}", from_host ? "host" : "device", to_host ? "host" : "device")))
        return record::CopyName(from_host, to_host);
    }
  }
  return kind >= 1 && kind <= 3 ? record::CopyName(kind == 1, kind == 2) : "Copy";
}

class RpdReader {
 public:
  RpdReader(const fs::path& path, TraceBuilder& builder, int32_t rank)
      : database_(path), builder_(builder), trace_(builder, path.filename(), rank) {}

  void Read() {
    ReadStacks();
    ReadCalls();
    ReadWork();
    ReadMonitors();
    if (trace_.IsEmpty()) trace_.AddPlaceholder(0);
    if (!trace_.HasKernels()) trace_.AddNote("no_kernels", "it has no kernels");
    trace_.Finish([&](int32_t gpu) { return record::Device{gpu, is_of_cuda_ ? "nvidia" : "amd"}; });
  }

 private:
  enum class Role : uint8_t { kCall, kMarker, kRange, kTracers };
  struct Function {
    Role role = Role::kCall;
    Event event;
    bool takes_work_items = false;  // For its grid, in place of workgroups.
  };

  void ReadStacks() {
    std::unordered_map<int64_t, timeline::StackFrame> known;
    database_.ForEachRowOf(
        "rocpd_stackframe", "api_ptr_id name_id depth",
        [&](const SqlRow& row) {
          const auto [entry, is_new] = known.try_emplace(row.Or(1));
          if (is_new) {
            const RpdFrame frame = ParseRpdFrame(strings_.Find(row.Integer(1)));
            entry->second = {.name = builder_.Name(frame.function),
                             .file = frame.line == 0 ? 0 : trace_.File(frame.file),
                             .line = frame.line,
                             .kind = timeline::FrameKind::kNative,
                             .is_own = frame.line != 0 && timeline::IsOwnSource(frame.file)};
          }
          timeline::StackFrame frame = entry->second;
          if (frame.name == 0) return;
          uint32_t& site = sites_[row.Or(0)];
          frame.parent = site;
          site = builder_.GetTables().AddStack(frame);
        },
        Format("WHERE depth < {} ORDER BY api_ptr_id, depth DESC", kDeepestStackOfDatabase));
  }

  [[nodiscard]] uint32_t SiteOf(int64_t call) const {
    const auto site = sites_.find(call);
    return site == sites_.end() ? 0 : site->second;
  }

  const Function& FunctionOf(int64_t name_id) {
    const auto [entry, is_new] = functions_.try_emplace(name_id);
    if (!is_new) return entry->second;
    const std::string name = strings_.Find(name_id);
    is_of_cuda_ |= name.starts_with("cuda");
    is_of_rocprofiler_ |= name.starts_with("RocprofDataSource");
    if (name == "UserMarker") return entry->second = {Role::kMarker};
    if (IsTracersOwn(name)) return entry->second = {Role::kTracers};
    if (!IsOfGpuApi(name)) return entry->second = {Role::kRange, trace_.Range(name, false)};
    return entry->second = {
               Role::kCall, trace_.Call(name),
               name == "hipExtModuleLaunchKernel" || name == "hipHccModuleLaunchKernel"};
  }

  void ReadCalls() {
    enum : int { kStart, kEnd, kPid, kTid, kName, kId, kArguments };
    // Since version 3, arguments have a table of their own.
    SqlStrings arguments(
        database_, database_.HasRows("rocpd_ustring") ? "rocpd_ustring" : "rocpd_string", "string");
    database_.ForEachRowOf(
        "rocpd_api", "start end pid tid apiName_id id args_id", [&](const SqlRow& row) {
          const Function& function = FunctionOf(row.Or(kName));
          if (function.role == Role::kTracers) return;
          Event event = function.event;
          if (function.role == Role::kMarker) {
            const bool is_instant = row.Integer(kStart) == row.Integer(kEnd);
            event = trace_.Range(arguments.Find(row.Integer(kArguments)),
                                 !is_instant && sites_.empty());
            if (is_instant) event.kind = EventKind::kMark;
          } else if (function.role == Role::kCall) {
            if (event.flow != 0) event.flow = row.Or(kId);
            event.site = SiteOf(row.Or(kId));
          }
          if (!first_pid_) first_pid_ = row.Or<int32_t>(kPid);
          event.track = trace_.Track(row.Or<int32_t>(kPid), TrackKind::kThread, row.Or(kTid));
          trace_.Add(event, row.Integer(kStart), row.Integer(kEnd));
        });
  }

  enum WorkColumn : int {
    kWork,
    kBegin,
    kFinish,
    kGpu,
    kQueue,
    kSequence,
    kDescription,
    kType,
    kCall = kType + 3,
    kProcess,
    kFunction,
    kGrid = kFunction + 2,
    kWorkgroup = kGrid + 3,
    kLaunchedName = kWorkgroup + 3,
    kBytes = kLaunchedName + 2,
    kCopyKind,
  };

  timeline::Shape ShapeOf(const SqlRow& row) {
    const auto size = [&](int column) { return row.Or<uint32_t>(column); };
    std::array<uint32_t, 3> grid{size(kGrid), size(kGrid + 1), size(kGrid + 2)};
    uint64_t work_items = 0;
    if (is_of_rocprofiler_ || FunctionOf(row.Or(kFunction)).takes_work_items) {
      work_items = uint64_t{grid[0]} * grid[1] * grid[2];
      for (int axis = kWorkgroup; uint32_t & length : grid) {
        const uint64_t workgroup = std::max(size(axis++), 1U);
        length = (length + workgroup - 1) / workgroup;
      }
    }
    // It has no registers. With the LDS alone, a shape would claim that the kernel uses none.
    return {.grid_x = grid[0],
            .grid_y = grid[1],
            .grid_z = grid[2],
            .block_x = size(kWorkgroup),
            .block_y = size(kWorkgroup + 1),
            .block_z = size(kWorkgroup + 2),
            .work_items = work_items};
  }

  // Nothing for a barrier or marker on a queue.
  std::optional<Event> WorkOf(const SqlRow& row) {
    const std::string type = ToLower(strings_.Find(row.Integer(kType)));
    const std::string description = strings_.Find(row.Integer(kDescription));
    if (Has(type, "fill") || Has(type, "memset"))
      return Event{.name = builder_.Name("Fill"), .kind = EventKind::kFill};
    if (Has(type, "copy") || Has(type, "memcpy")) {
      return Event{
          .name = builder_.Name(DirectionName(type + ToLower(description), row.Integer(kCopyKind))),
          .kind = EventKind::kCopy};
    }
    if (!Has(type, "kernel") && type != "task") return std::nullopt;
    return Event{.name = builder_.KernelName(description.empty()
                                                 ? strings_.Find(row.Integer(kLaunchedName))
                                                 : description)};
  }

  void ReadWork() {
    const auto part = [&](const char* table, const char* columns) {
      return database_.Selection(table, columns);
    };
    const std::string query = Format(
        "SELECT * FROM ({}) op LEFT JOIN ({}) link ON link.op_id = op.id "
        "LEFT JOIN ({}) api ON api.id = link.api_id "
        "LEFT JOIN ({}) launch ON launch.api_ptr_id = api.id "
        "LEFT JOIN ({}) copy ON copy.api_ptr_id = api.id",
        part("rocpd_op", "id start end gpuId queueId sequenceId description_id opType_id"),
        part("rocpd_api_ops", "op_id api_id"), part("rocpd_api", "id pid apiName_id"),
        part("rocpd_kernelapi",
             "api_ptr_id gridX gridY gridZ workgroupX workgroupY workgroupZ kernelName_id"),
        part("rocpd_copyapi", "api_ptr_id size kind"));
    std::map<std::array<int64_t, 4>, std::optional<Event>> known;
    std::optional<int64_t> last_work, last_copy_call;
    database_.ForEachRow(query, [&](const SqlRow& row) {
      if (std::exchange(last_work, row.Or(kWork)) == row.Or(kWork)) return;
      const auto [entry, is_new] = known.try_emplace(
          {row.Or(kType), row.Or(kDescription), row.Or(kLaunchedName), row.Or(kCopyKind)});
      if (is_new) entry->second = WorkOf(row);
      if (!entry->second) return;
      Event work = *entry->second;
      work.flow = row.Or(kCall);
      work.site = SiteOf(row.Or(kCall));
      const std::string& call =
          builder_.GetTables().Names()[FunctionOf(row.Or(kFunction)).event.name];
      if (Has(call, "GraphLaunch")) {
        work.flags = timeline::kGraphNode;
      } else if (work.kind == EventKind::kKernel) {
        work.detail = builder_.GetTables().AddShape(ShapeOf(row));
      } else if (std::exchange(last_copy_call, row.Or(kCall)) != row.Or(kCall)) {
        // The size is the call's, and the runtime may copy it in several pieces.
        work.value = static_cast<double>(std::max<int64_t>(row.Or(kBytes), 0));
      }
      const int32_t pid =
          row.Integer(kProcess) ? row.Or<int32_t>(kProcess) : first_pid_.value_or(0);
      // Under CUDA, the "queue" is the context.
      work.track =
          trace_.Queue(pid, row.Or<int32_t>(kGpu), row.Or(is_of_cuda_ ? kSequence : kQueue));
      trace_.Add(work, row.Integer(kBegin), row.Integer(kFinish));
    });
  }

  // Their GPUs are numbered by rocm-smi, and those of kernels may be numbered by the runtime.
  void ReadMonitors() {
    const std::map<std::string_view, std::pair<const char*, const char*>> known{
        {"sclk", {"clock", "MHz"}}, {"power", {"power", "W"}}, {"temp", {"temperature", "C"}}};
    database_.ForEachRowOf(
        "rocpd_monitor", "start deviceId monitorType value", [&](const SqlRow& row) {
          const auto sensor = known.find(row.Text(2));
          const std::optional<double> value = ParseNumber(row.Text(3));
          if (sensor == known.end() || !value) return;
          const auto& [name, unit] = sensor->second;
          trace_.Add(
              {.value = *value,
               .track = trace_.HostCounter(first_pid_.value_or(0),
                                           Format("rocm-smi GPU {} {}", row.Or(1), name), unit),
               .kind = EventKind::kCounter},
              row.Integer(0), row.Integer(0));
        });
  }

  ReadOnlyDatabase database_;
  TraceBuilder& builder_;
  DatabaseTrace trace_;
  SqlStrings strings_{database_, "rocpd_string", "string"};
  std::unordered_map<int64_t, Function> functions_;
  std::unordered_map<int64_t, uint32_t> sites_;  // By call.
  std::optional<int32_t> first_pid_;
  bool is_of_cuda_ = false;
  bool is_of_rocprofiler_ = false;  // Whose grids are all in work-items.
};

}  // namespace

RpdFrame ParseRpdFrame(std::string_view text) {
  static const RE2 kFrame(R"(#\d+\s+\S+(?: in (.*?))?(?: at (\S*?)(?::(\d{1,9})(?::\d+)?)?)?\s*)");
  RpdFrame frame;
  std::string line;
  if (!RE2::FullMatch(text, kFrame, &frame.function, &frame.file, &line)) return {};
  frame.line = static_cast<uint32_t>(ParseInteger(line).value_or(0));
  return frame;
}

bool IsRpd(const fs::path& path) {
  if (!IsSqlite(path)) return false;
  ReadOnlyDatabase database(path);
  return !database.Columns("rocpd_op").empty() && !database.Columns("rocpd_api").empty();
}

std::optional<Recording> RpdRecording(const fs::path& path) {
  if (!IsRpd(path)) return std::nullopt;
  return Recording{path, {}, [path](const ImportOptions&, const EventTarget& events) {
                     RpdReader(path, *events.builder, events.rank.value_or(0)).Read();
                     return Workload();
                   }};
}

}  // namespace ridge
