#include <algorithm>

#include "base/text.hpp"
#include "import/amd/long_csv.hpp"
#include "import/read_only_database.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// The result columns of a query for launches, in the order of LaunchQuery.
enum Column {
  kId,
  kKernel,
  kProcess,
  kThread,
  kCorrelation,
  kGpu,
  kStart,
  kEnd,
  kLds,
  kScratch,
  kVgprs,
  kAgprs,
  kSgprs,
  kGrid,
  kWorkgroup,
  kCounter,
  kValue,
};

// Column names differ between rocpd's views, and between its versions. Empty if there is no `view`.
std::string LaunchQuery(ReadOnlyDatabase& database, std::string_view view) {
  const std::vector<std::string> columns = database.Columns(view);
  if (columns.empty()) return {};
  const auto pick = [&](std::initializer_list<std::string> names) {
    const auto found = std::ranges::find_first_of(names, columns);
    return found == names.end() ? "NULL" : Format("[{}]", *found);
  };
  const auto extent = [&](const std::string& stem) {
    return Format("coalesce({}, {} * {} * {})", pick({stem + "_size"}), pick({stem + "_x"}),
                  pick({stem + "_y"}), pick({stem + "_z"}));
  };
  const std::vector<std::string> results = {
      pick({"dispatch_id"}),
      pick({"kernel_name", "name"}),
      pick({"pid"}),
      pick({"tid"}),
      pick({"stack_id"}),
      pick({"agent_log_index", "agent_abs_index", "agent_id"}),
      pick({"start"}),
      pick({"end"}),
      pick({"lds_block_size", "lds_size"}),
      pick({"scratch_size"}),
      pick({"vgpr_count"}),
      pick({"accum_vgpr_count"}),
      pick({"sgpr_count"}),
      extent("grid"),
      extent("workgroup"),
      pick({"counter_name"}),
      pick({"value"})};
  return Format("SELECT {} FROM {}", Join(results, ", "), view);
}

std::optional<Timestamp> Time(const SqlRow& row, int column) {
  const std::optional<int64_t> ns = row.Integer(column);
  return ns ? std::optional(Timestamp{*ns}) : std::nullopt;
}

std::optional<Launch> ReadLaunch(const SqlRow& row, Damage& damage) {
  if (!row.Integer(kId) || row.Text(kKernel).empty()) {
    damage.Add(Flaw::kDanglingRecord);
    return std::nullopt;
  }
  Launch launch{
      .kernel = std::string(row.Text(kKernel)),
      .shape = {row.Number(kGrid), row.Number(kWorkgroup), row.Number(kLds), row.Number(kScratch),
                row.Number(kVgprs), row.Number(kAgprs), row.Number(kSgprs)},
      .id = *row.Integer(kId),
      .process_id = row.Integer(kProcess).value_or(0),
      .thread_id = row.Integer(kThread).value_or(0),
      .correlation_id = row.Integer(kCorrelation).value_or(0),
      .gpu_id = static_cast<int32_t>(row.Integer(kGpu).value_or(0))};
  if (const std::optional<Flaw> flaw = launch.SetTimes(Time(row, kStart), Time(row, kEnd)))
    damage.Add(*flaw);
  return launch;
}

void ReadCounters(ReadOnlyDatabase& database, RunBuilder& builder, Damage& damage) {
  const std::string query = LaunchQuery(database, "counters_collection");
  if (query.empty()) return;
  std::array<std::optional<int64_t>, 3> previous;
  std::optional<DispatchIndex> index;
  database.ForEachRow(query, [&](const SqlRow& row) {
    if (const std::array key = {row.Integer(kId), row.Integer(kProcess), row.Integer(kStart)};
        !index || key != previous) {
      const std::optional<Launch> launch = ReadLaunch(row, damage);
      index = launch ? std::optional(builder.Add(*launch)) : std::nullopt;
      previous = key;
    }
    if (index && !builder.SetValue(*index, builder.Counter(row.Text(kCounter)),
                                   CheckedCount(row.Number(kValue), damage))) {
      damage.Add(Flaw::kDuplicateRow);
    }
  });
}

void ReadKernels(ReadOnlyDatabase& database, RunBuilder& builder, Damage& damage) {
  const std::string query = LaunchQuery(database, "kernels");
  if (query.empty()) return;
  database.ForEachRow(query, [&](const SqlRow& row) {
    const std::optional<Launch> launch = ReadLaunch(row, damage);
    if (launch && !builder.AddTraced(*launch)) damage.Add(Flaw::kDuplicateRow);
  });
}

// Most of an agent's fields are in a JSON column.
Agents ReadAgents(ReadOnlyDatabase& database) {
  Agents agents;
  if (database.Columns("rocpd_info_agent").empty()) return agents;
  std::map<int64_t, Agents::Fields> by_node;
  database.ForEachRow(
      "SELECT A.absolute_index, A.logical_index, A.name, A.product_name, E.key, E.value FROM "
      "rocpd_info_agent A "
      "LEFT JOIN json_each(iif(json_valid(A.extdata), A.extdata, '{}')) E",
      [&](const SqlRow& row) {
        Agents::Fields& fields = by_node[row.Integer(0).value_or(0)];
        fields.try_emplace("nodeid", row.Text(0));
        fields.try_emplace("logicalnodeid", row.Text(1));
        fields.try_emplace("name", row.Text(2));
        fields.try_emplace("productname", row.Text(3));
        fields.try_emplace(ColumnKey(row.Text(4)), row.Text(5));
      });
  for (const auto& entry : by_node) agents.Add(entry.second);
  return agents;
}

MarkerRanges ReadRanges(ReadOnlyDatabase& database) {
  MarkerRanges ranges;
  if (database.Columns("regions").empty()) return ranges;
  const auto span = [](const SqlRow& row) {
    return MarkerRanges::Range{std::string(row.Text(0)), row.Integer(1).value_or(0),
                               row.Integer(2).value_or(0), row.Integer(3).value_or(0),
                               row.Integer(4).value_or(0)};
  };
  database.ForEachRow(
      "SELECT coalesce(iif(json_valid(extdata), json_extract(extdata, '$.message'), NULL), name), "
      "tid, stack_id, start, [end] FROM regions WHERE category LIKE 'MARKER_CORE%'",
      [&](const SqlRow& row) { ranges.Add(span(row)); });
  if (ranges.Empty()) return ranges;
  database.ForEachRow("SELECT NULL, tid, stack_id, start, [end] FROM regions",
                      [&](const SqlRow& row) { ranges.AddHostCall(span(row)); });
  return ranges;
}

}  // namespace

bool IsRocpd(const fs::path& path) {
  if (!ReadFirstBytes(path, 16).starts_with("SQLite format 3")) return false;
  ReadOnlyDatabase database(path);
  return !database.Columns("counters_collection").empty() ||
         std::ranges::count(database.Columns("kernels"), "dispatch_id") > 0;
}

Run ReadRocpd(const fs::path& path, const std::string& name, const ImportOptions& options) {
  ReadOnlyDatabase database(path);
  const Agents agents = ReadAgents(database);
  RunBuilder builder = AmdRunBuilder(name, WantedCounters(options, agents.Devices()));
  Damage damage;
  ReadCounters(database, builder, damage);
  ReadKernels(database, builder, damage);
  damage.Report(path.filename().string(), builder.Notes());
  std::error_code no_log;
  if (fs::file_size(path.string() + "-wal", no_log) > 0 && !no_log) {
    builder.Notes().push_back({"cut_off", Format("{0} is still being written, or its writer was "
                                                 "killed: records in {0}-wal are not read.",
                                                 path.filename().string())});
  }
  MarkerRanges ranges = ReadRanges(database);
  Run run = FinishProcess(std::move(builder), ranges, agents);
  run.has_other_events = database.HasRows("regions") || database.HasRows("memory_copies");
  return run;
}

}  // namespace ridge
