#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/read_only_database.hpp"
#include "import/rocprofv3/process_trace.hpp"

namespace ridge {
namespace {

// The columns of one view that a reader asked for, by their place in that list.
class Cells {
 public:
  static constexpr int kCommon = 4;  // The process, start, end and correlation id come first.

  explicit Cells(const SqlRow& row) : row_(row) {}

  [[nodiscard]] ProcessTrace::Record Record() const {
    return {row_.Integer(1), row_.Integer(2), row_.Integer(3).value_or(0)};
  }
  [[nodiscard]] std::string_view Text(int place) const { return row_.Text(kCommon + place); }
  [[nodiscard]] int64_t Count(int place) const { return row_.Integer(kCommon + place).value_or(0); }
  [[nodiscard]] int32_t Agent(int place) const { return static_cast<int32_t>(Count(place)); }
  [[nodiscard]] std::array<int64_t, 3> Counts(int first) const {
    return {Count(first), Count(first + 1), Count(first + 2)};
  }

 private:
  const SqlRow& row_;
};

class RocpdTrace {
 public:
  RocpdTrace(const std::filesystem::path& path, timeline::Process process, TraceBuilder& builder)
      : database_(path), name_(path.filename()), process_(std::move(process)), builder_(builder) {}

  void Read() {
    ForEach("processes", {"command"}, [](ProcessTrace& trace, const Cells& cells) {
      trace.GetProcess().name = cells.Text(0);
    });
    ReadGpuWork();
    ReadHostEvents();
    builder_.GetFacts().has_counters |= database_.HasRows("counters_collection");
    for (auto& [pid, trace] : processes_) trace.Finish(name_);
  }

 private:
  void ReadGpuWork() {
    ForEach("kernels",
            {"name", "agent_log_index", "queue_id", "grid_x", "grid_y", "grid_z", "workgroup_x",
             "workgroup_y", "workgroup_z", "lds_size", "scratch_size", "vgpr_count",
             "accum_vgpr_count", "sgpr_count"},
            [](ProcessTrace& trace, const Cells& cells) {
              trace.AddKernel(cells.Record(),
                              {cells.Text(0), cells.Agent(1), cells.Count(2), cells.Counts(3),
                               cells.Counts(6), cells.Count(9), cells.Count(10), cells.Counts(11)});
            });
    ForEach("memory_copies", {"name", "src_agent_log_index", "dst_agent_log_index", "size"},
            [](ProcessTrace& trace, const Cells& cells) {
              trace.AddCopy(cells.Record(), cells.Text(0), cells.Agent(1), cells.Agent(2),
                            cells.Count(3));
            });
  }

  void ReadHostEvents() {
    // A marker of no length is stored as a sample.
    for (const char* view : {"regions", "sample_regions"}) {
      ForEach(view, {"category", "tid", "name", "extdata"},
              [](ProcessTrace& trace, const Cells& cells) {
                if (cells.Text(0).starts_with("MARKER")) {
                  const std::string_view message = cells.Text(3);
                  trace.AddMarker(cells.Record(), cells.Count(1),
                                  message.empty() ? cells.Text(2) : message);
                } else if (cells.Text(0).find("_API") != std::string_view::npos) {
                  trace.AddCall(cells.Record(), cells.Count(1), cells.Text(2));
                }
              });
    }
    ForEach("memory_allocations",
            {"level", "type", "address", "size", "agent_type", "agent_log_index"},
            [](ProcessTrace& trace, const Cells& cells) {
              if (cells.Text(0) == "SCRATCH") return;
              trace.AddAllocation(
                  {cells.Record(), cells.Text(1) == "FREE", static_cast<uint64_t>(cells.Count(2)),
                   cells.Count(3),
                   cells.Text(4) == "GPU" ? std::optional(cells.Agent(5)) : std::nullopt});
            });
  }

  // Versions of rocpd differ, so a view or column may be missing. Of `extdata`, only the message
  // is read.
  void ForEach(std::string_view view, std::vector<std::string> columns,
               void (*visit)(ProcessTrace&, const Cells&)) {
    const std::vector<std::string> present = database_.Columns(view);
    if (present.empty()) return;
    columns.insert(columns.begin(), {"pid", "start", "end", "stack_id"});
    for (std::string& column : columns) {
      if (std::ranges::none_of(present,
                               [&](auto& name) { return EqualsIgnoringCase(name, column); })) {
        column = "NULL";
      } else if (column == "extdata") {
        column = "iif(json_valid(extdata), json_extract(extdata, '$.message'), NULL)";
      } else {
        column = Format("[{}]", column);
      }
    }
    database_.ForEachRow(Format("SELECT {} FROM {}", Join(columns, ", "), view), [&](auto& row) {
      process_.pid = static_cast<int32_t>(row.Integer(0).value_or(process_.pid));
      visit(processes_.try_emplace(process_.pid, builder_, process_).first->second, Cells(row));
    });
  }

  ReadOnlyDatabase database_;
  std::string name_;
  timeline::Process process_;
  TraceBuilder& builder_;
  std::map<int32_t, ProcessTrace> processes_;
};

}  // namespace

void ReadRocpdTrace(const std::filesystem::path& path, const timeline::Process& process,
                    TraceBuilder& builder) {
  RocpdTrace(path, process, builder).Read();
}

}  // namespace ridge
