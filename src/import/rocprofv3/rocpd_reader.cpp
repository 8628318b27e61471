#include <algorithm>
#include <array>
#include <functional>

#include "base/text.hpp"
#include "import/csv/csv_header.hpp"
#include "import/input_file.hpp"
#include "import/read_only_database.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// Every query starts with these columns, and goes on from kOwn.
enum : int { kProcess, kThread, kCorrelation, kStart, kEnd, kOwn };

// The own columns of a query for launches. A size has its total, and then x, y and z.
enum : int {
  kId = kOwn,
  kKernel,
  kGpu,
  kQueue,
  kLds,
  kScratch,
  kVgprs,
  kAgprs,
  kSgprs,
  kGrid,
  kWorkgroup = kGrid + 4,
  kCounter = kWorkgroup + 4,
  kValue
};
constexpr std::string_view kLaunchColumns =
    "dispatch_id kernel_name|name agent_log_index|agent_abs_index|agent_id queue_id|stream_id "
    "lds_block_size|lds_size scratch_size vgpr_count accum_vgpr_count sgpr_count "
    "grid_size grid_x grid_y grid_z workgroup_size workgroup_x workgroup_y workgroup_z "
    "counter_name value";

int64_t CountAt(const SqlRow& row, int column) { return row.Integer(column).value_or(0); }
int32_t AgentAt(const SqlRow& row, int column) {
  return static_cast<int32_t>(CountAt(row, column));
}

HostSpan SpanOf(const SqlRow& row) {
  return {row.Integer(kStart), row.Integer(kEnd), CountAt(row, kCorrelation), CountAt(row, kThread),
          CountAt(row, kProcess)};
}

std::array<double, 3> ExtentAt(const SqlRow& row, int total) {
  if (!row.Integer(total + 1)) return {row.Number(total), 1, 1};
  return {row.Number(total + 1), row.Number(total + 2), row.Number(total + 3)};
}

class RocpdReader {
 public:
  RocpdReader(const fs::path& path, const ProcessRequest& request)
      : path_(path), process_(request) {}

  Run Read() && {
    ReadAgents();
    if (builder_.TakesDispatches()) {
      ReadCounters();
    } else if (database_.HasRows("counters_collection")) {
      process_.NoteCounters();
    }
    ForEach("kernels", kLaunchColumns, [&](const SqlRow& row) {
      const std::optional<Launch> launch = LaunchOf(row);
      if (launch && !builder_.AddTraced(*launch)) damage_.Add(Flaw::kDuplicateRow);
    });
    ReadHostSpans();
    if (builder_.TakesEvents()) ReadOtherEvents();

    const std::string name = path_.filename();
    damage_.Report(name, builder_.Notes());
    std::error_code no_log;
    if (fs::file_size(path_.string() + "-wal", no_log) > 0 && !no_log) {
      builder_.Notes().push_back({"cut_off", Format("{0} is still being written, or its writer was "
                                                    "killed: records in {0}-wal are not read.",
                                                    name)});
    }
    return std::move(process_).Finish();
  }

 private:
  // Views and their columns differ between versions of rocpd. Each word of `columns` has the names
  // that one may have, and it is NULL if it has none of them. Of `extdata`, the message is read.
  void ForEach(std::string_view view, std::string_view columns,
               const std::function<void(const SqlRow&)>& visit, std::string_view where = "1") {
    const std::vector<std::string> present = database_.Columns(view);
    if (present.empty()) return;
    const std::string all = Format("pid tid stack_id start end {}", columns);
    std::vector<std::string> results;
    for (const std::string_view column : Split(all, ' ')) {
      const std::vector<std::string_view> names = Split(column, '|');
      const auto found = std::ranges::find_first_of(names, present, EqualsIgnoringCase);
      const std::string value = found == names.end() ? "NULL" : Format("[{}]", *found);
      results.push_back(
          Format("{} AS [{}]",
                 column != "extdata"
                     ? value
                     : Format("iif(json_valid({0}), json_extract({0}, '$.message'), NULL)", value),
                 column));
    }
    database_.ForEachRow(Format("SELECT {} FROM {} WHERE {}", Join(results, ", "), view, where),
                         visit);
  }

  // Most of an agent's fields are in a JSON column.
  void ReadAgents() {
    if (database_.Columns("rocpd_info_agent").empty()) return;
    std::map<int64_t, AgentFields> by_node;
    database_.ForEachRow(
        "SELECT A.absolute_index, A.logical_index, A.name, A.product_name, E.key, E.value FROM "
        "rocpd_info_agent A "
        "LEFT JOIN json_each(iif(json_valid(A.extdata), A.extdata, '{}')) E",
        [&](const SqlRow& row) {
          AgentFields& fields = by_node[row.Integer(0).value_or(0)];
          fields.try_emplace("nodeid", row.Text(0));
          fields.try_emplace("logicalnodeid", row.Text(1));
          fields.try_emplace("name", row.Text(2));
          fields.try_emplace("productname", row.Text(3));
          fields.try_emplace(ColumnKey(row.Text(4)), row.Text(5));
        });
    for (const auto& entry : by_node) process_.AddAgent(entry.second);
  }

  std::optional<Launch> LaunchOf(const SqlRow& row) {
    if (!row.Integer(kId) || row.Text(kKernel).empty()) {
      damage_.Add(Flaw::kDanglingRecord);
      return std::nullopt;
    }
    const HostSpan span = SpanOf(row);
    Launch launch{.kernel = std::string(row.Text(kKernel)),
                  .shape = {.lds_bytes = row.Number(kLds),
                            .scratch_bytes = row.Number(kScratch),
                            .vgprs = row.Number(kVgprs),
                            .agprs = row.Number(kAgprs),
                            .sgprs = row.Number(kSgprs)},
                  .id = CountAt(row, kId),
                  .process_id = span.process_id,
                  .thread_id = span.thread_id,
                  .correlation_id = span.correlation_id,
                  .stream = row.Integer(kQueue).value_or(-1),
                  .gpu_id = AgentAt(row, kGpu)};
    launch.SetSizes(ExtentAt(row, kGrid), ExtentAt(row, kWorkgroup));
    if (const std::optional<Flaw> flaw = launch.SetTimes(span)) damage_.Add(*flaw);
    return launch;
  }

  void ReadCounters() {
    std::array<std::optional<int64_t>, 3> previous;
    std::optional<DispatchIndex> index;
    ForEach("counters_collection", kLaunchColumns, [&](const SqlRow& row) {
      if (const std::array key = {row.Integer(kId), row.Integer(kProcess), row.Integer(kStart)};
          !index || key != previous) {
        process_.NoteCounters();
        const std::optional<Launch> launch = LaunchOf(row);
        index = launch ? std::optional(builder_.Add(*launch)) : std::nullopt;
        previous = key;
      }
      if (index && !builder_.SetValue(*index, builder_.Counter(row.Text(kCounter)),
                                      CheckedCount(row.Number(kValue), damage_))) {
        damage_.Add(Flaw::kDuplicateRow);
      }
    });
  }

  void ReadHostSpans() {
    const auto add_marker = [&](const SqlRow& row) {
      const std::string_view message = row.Text(kOwn + 2);
      builder_.AddRange(SpanOf(row), message.empty() ? row.Text(kOwn + 1) : message,
                        row.Text(kOwn).starts_with("MARKER_CORE"));
    };
    // A marker of no length is stored as a sample.
    for (const char* view : {"regions", "sample_regions"}) {
      ForEach(view, "category name extdata", add_marker, "category LIKE 'MARKER%'");
    }
    if (!builder_.EndRanges()) return;
    ForEach(
        "regions", "category name",
        [&](const SqlRow& row) { builder_.AddCall(SpanOf(row), row.Text(kOwn + 1)); },
        "category GLOB '*_API*' AND category NOT LIKE 'MARKER%'");
  }

  void ReadOtherEvents() {
    ForEach("processes", "command", [&](const SqlRow& row) {
      builder_.EventsOf(CountAt(row, kProcess))->AddToName(row.Text(kOwn));
    });
    ForEach("memory_copies", "name src_agent_log_index dst_agent_log_index size",
            [&](const SqlRow& row) {
              process_.AddCopy(SpanOf(row), row.Text(kOwn), AgentAt(row, kOwn + 1),
                               AgentAt(row, kOwn + 2), CountAt(row, kOwn + 3));
            });
    ForEach("memory_allocations", "level type address size agent_type agent_log_index",
            [&](const SqlRow& row) {
              if (row.Text(kOwn) == "SCRATCH") return;
              builder_.EventsOf(CountAt(row, kProcess))
                  ->AddMemoryChange(
                      {SpanOf(row), row.Text(kOwn + 1) == "FREE",
                       static_cast<uint64_t>(CountAt(row, kOwn + 2)), CountAt(row, kOwn + 3),
                       row.Text(kOwn + 4) == "GPU" ? std::optional(AgentAt(row, kOwn + 5))
                                                   : std::nullopt});
            });
  }

  fs::path path_;
  ReadOnlyDatabase database_{path_};
  ProcessReader process_;
  RunBuilder& builder_ = process_.Builder();
  Damage damage_;
};

}  // namespace

bool IsRocpd(const fs::path& path) {
  if (!ReadFirstBytes(path, 16).starts_with("SQLite format 3")) return false;
  ReadOnlyDatabase database(path);
  return !database.Columns("counters_collection").empty() ||
         std::ranges::count(database.Columns("kernels"), "dispatch_id") > 0;
}

Run ReadRocpd(const fs::path& path, const ProcessRequest& request) {
  return RocpdReader(path, request).Read();
}

}  // namespace ridge
