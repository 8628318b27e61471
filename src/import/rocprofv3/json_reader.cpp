#include <array>
#include <unordered_map>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/amd/long_csv.hpp"
#include "import/json_records.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/pc_sample_records.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

std::optional<Timestamp> Time(const JsonRecord& record, std::string_view path) {
  const std::optional<int64_t> ns = record.Integer(path);
  return ns ? std::optional(Timestamp{*ns}) : std::nullopt;
}

// The paths of a dispatch's fields, which traces and counter records keep at different depths.
struct DispatchPaths {
  explicit DispatchPaths(const std::string& prefix)
      : correlation(prefix + "correlation_id.internal"),
        start(prefix + "start_timestamp"),
        end(prefix + "end_timestamp"),
        info(prefix + "dispatch_info.") {}

  std::string correlation, start, end, info;
  std::string id = info + "dispatch_id", kernel = info + "kernel_id",
              agent = info + "agent_id.handle";
  std::string lds = info + "group_segment_size", scratch = info + "private_segment_size";
  std::array<std::string, 3> grid = {info + "grid_size.x", info + "grid_size.y",
                                     info + "grid_size.z"};
  std::array<std::string, 3> workgroup = {info + "workgroup_size.x", info + "workgroup_size.y",
                                          info + "workgroup_size.z"};
};

double Product(const JsonRecord& record, const std::array<std::string, 3>& paths) {
  return record.Number(paths[0]) * record.Number(paths[1]) * record.Number(paths[2]);
}

// The records of one process. They refer to each other by id, and may come in any order.
class ProcessRecords {
 public:
  void AddAgent(const JsonRecord& record) {
    Agents::Fields fields;
    for (const JsonField& field : record.fields) {
      fields.try_emplace(ColumnKey(field.path), field.text);
    }
    agents_.Add(fields);
    const int64_t node =
        record.Integer("logical_node_id").value_or(record.Integer("node_id").value_or(0));
    gpu_ids_[record.Integer("id.handle").value_or(0)] = static_cast<int32_t>(node);
  }

  void AddCounter(const JsonRecord& record) {
    counter_names_[record.Integer("id.handle").value_or(0)] = record.Text("name");
  }

  void AddSymbol(const JsonRecord& record) {
    const std::string_view formatted = record.Text("formatted_kernel_name");
    symbols_[record.Integer("kernel_id").value_or(0)] = {
        std::string(formatted.empty() ? record.Text("kernel_name") : formatted),
        record.Number("arch_vgpr_count"), record.Number("accum_vgpr_count"),
        record.Number("sgpr_count")};
    samples_.AddSymbol(record);
  }

  void AddTraced(const JsonRecord& record) {
    static const DispatchPaths kPaths("");
    traced_.push_back(ReadDispatch(record, kPaths));
  }

  // There is a value for each instance of a counter, with its id before or after it.
  void AddCounted(const JsonRecord& record) {
    static const DispatchPaths kPaths("dispatch_data.");
    std::vector<int64_t> ids;
    std::vector<double> values;
    for (const JsonField& field : record.fields) {
      if (field.path == "records.counter_id.handle")
        ids.push_back(ParseHandle(field.text).value_or(0));
      if (field.path == "records.value")
        values.push_back(ParseNumber(field.text).value_or(kUnknown));
    }
    if (ids.size() != values.size()) return damage_.Add(Flaw::kDanglingRecord);
    auto& sums =
        counted_.emplace_back(ReadDispatch(record, kPaths), std::map<int64_t, double>()).second;
    for (size_t i = 0; i < ids.size(); ++i) sums[ids[i]] += values[i];
  }

  void AddMessage(const JsonRecord& record) {
    messages_[record.Integer("key").value_or(0)] = record.Text("value");
  }
  void AddMarker(const JsonRecord& record) { markers_.push_back(ReadHostSpan(record)); }
  void AddHostCall(const JsonRecord& record) { ranges_.AddHostCall(ReadHostSpan(record)); }

  void AddCodeObject(const JsonRecord& record) { samples_.AddCodeObject(record); }
  void AddSample(const JsonRecord& record) { samples_.AddSample(record); }
  PcSampleRecords& Samples() { return samples_; }

  Run Finish(const fs::path& path, const std::string& name, const ImportOptions& options) && {
    RunBuilder builder = AmdRunBuilder(name, WantedCounters(options, agents_.Devices()));
    for (const auto& [dispatch, sums] : counted_) {
      if (const std::optional<Launch> launch = Resolve(dispatch))
        AddValues(builder.Add(*launch), sums, builder);
    }
    if (traced_.empty()) {
      for (const auto& [id, sampled] : samples_.DispatchesByAddress()) {
        const Launch launch{.id = id};
        traced_.push_back({launch, sampled.kernel_id, sampled.agent});
      }
    }
    for (const Pending& dispatch : traced_) {
      const std::optional<Launch> launch = Resolve(dispatch);
      if (launch && !builder.AddTraced(*launch)) damage_.Add(Flaw::kDuplicateRow);
    }
    for (MarkerRanges::Range& marker : markers_) {
      marker.name = messages_[marker.correlation_id];
      if (!marker.name.empty()) ranges_.Add(std::move(marker));
    }
    damage_.Report(path.filename().string(), builder.Notes());
    Run run = FinishProcess(std::move(builder), ranges_, agents_);
    samples_.AddTo(run.workload);
    return run;
  }

 private:
  struct Pending {
    Launch launch;
    int64_t kernel_id;
    int64_t agent;
  };

  Pending ReadDispatch(const JsonRecord& record, const DispatchPaths& paths) {
    Launch launch{.shape = {.grid_size = Product(record, paths.grid),
                            .workgroup_size = Product(record, paths.workgroup),
                            .lds_bytes = record.Number(paths.lds),
                            .scratch_bytes = record.Number(paths.scratch)},
                  .thread_id = record.Integer("thread_id").value_or(0),
                  .correlation_id = record.Integer(paths.correlation).value_or(0)};
    launch.id = record.Integer(paths.id).value_or(launch.correlation_id);
    const std::optional<Timestamp> end = Time(record, paths.end);
    if (const std::optional<Flaw> flaw = launch.SetTimes(Time(record, paths.start), end);
        flaw && end)
      damage_.Add(*flaw);
    return {launch, record.Integer(paths.kernel).value_or(-1),
            record.Integer(paths.agent).value_or(0)};
  }

  static MarkerRanges::Range ReadHostSpan(const JsonRecord& record) {
    return {.thread_id = record.Integer("thread_id").value_or(0),
            .correlation_id = record.Integer("correlation_id.internal").value_or(0),
            .start_ns = record.Integer("start_timestamp").value_or(0),
            .end_ns = record.Integer("end_timestamp").value_or(0)};
  }

  std::optional<Launch> Resolve(const Pending& dispatch) {
    const auto symbol = symbols_.find(dispatch.kernel_id);
    if (symbol == symbols_.end() || symbol->second.name.empty()) {
      damage_.Add(Flaw::kDanglingRecord);
      return std::nullopt;
    }
    Launch launch = dispatch.launch;
    launch.SetSymbol(symbol->second);
    launch.gpu_id = gpu_ids_[dispatch.agent];
    return launch;
  }

  void AddValues(DispatchIndex launch, const std::map<int64_t, double>& sums, RunBuilder& builder) {
    for (const auto& [id, sum] : sums) {
      const auto name = counter_names_.find(id);
      if (name == counter_names_.end()) {
        damage_.Add(Flaw::kDanglingRecord);
      } else if (!builder.SetValue(launch, builder.Counter(name->second),
                                   CheckedCount(sum, damage_))) {
        damage_.Add(Flaw::kDuplicateRow);
      }
    }
  }

  Agents agents_;
  std::unordered_map<int64_t, int32_t> gpu_ids_;
  std::unordered_map<int64_t, std::string> counter_names_;
  std::unordered_map<int64_t, KernelSymbol> symbols_;
  std::unordered_map<int64_t, std::string> messages_;
  std::vector<Pending> traced_;
  std::vector<std::pair<Pending, std::map<int64_t, double>>> counted_;
  std::vector<MarkerRanges::Range> markers_;
  MarkerRanges ranges_;
  PcSampleRecords samples_;
  Damage damage_;
};

}  // namespace

Note CutOffJsonNote(const fs::path& path) {
  return {"cut_off", Format("{} breaks off or stops being JSON; what precedes the break is used.",
                            path.filename().string())};
}

bool IsRocprofv3Json(const fs::path& path) {
  return ReadFirstBytes(path, 256).find(kJsonRoot) != std::string::npos;
}

Run ReadRocprofv3Json(const fs::path& path, const std::string& name, const ImportOptions& options) {
  std::vector<Run> processes;
  ProcessRecords records;
  JsonVisitors visitors;
  bool has_other_events = false;
  const auto on = [&](std::string_view array, void (ProcessRecords::*add)(const JsonRecord&)) {
    visitors.records[Format("{}.{}", kJsonRoot, array)] =
        [&records, add](const JsonRecord& record) { (records.*add)(record); };
  };
  on("agents", &ProcessRecords::AddAgent);
  on("counters", &ProcessRecords::AddCounter);
  on("kernel_symbols", &ProcessRecords::AddSymbol);
  on("strings.marker_api", &ProcessRecords::AddMessage);
  on("callback_records.counter_collection", &ProcessRecords::AddCounted);
  on("buffer_records.kernel_dispatch", &ProcessRecords::AddTraced);
  on("buffer_records.marker_api", &ProcessRecords::AddMarker);
  on("buffer_records.hip_api", &ProcessRecords::AddHostCall);
  on("code_objects", &ProcessRecords::AddCodeObject);
  on("buffer_records.pc_sample_host_trap", &ProcessRecords::AddSample);
  on("buffer_records.pc_sample_stochastic", &ProcessRecords::AddSample);
  for (const char* array : {"hip_api", "hsa_api", "marker_api", "memory_copy"}) {
    auto& visit = visitors.records[Format("{}.buffer_records.{}", kJsonRoot, array)];
    visit = [&has_other_events, add = visit](const JsonRecord& record) {
      has_other_events = true;
      if (add) add(record);
    };
  }
  visitors.texts = {{Format("{}.strings.pc_sample_instructions", kJsonRoot),
                     [&](std::string_view text) { records.Samples().AddInstruction(text); }},
                    {Format("{}.strings.pc_sample_comments", kJsonRoot),
                     [&](std::string_view text) { records.Samples().AddComment(text); }}};
  visitors.end_of_section = [&] {
    processes.push_back(std::exchange(records, {}).Finish(path, name, options));
  };
  if (!ReadJsonRecords(path, visitors)) {
    visitors.end_of_section();
    processes.back().workload.notes.push_back(CutOffJsonNote(path));
  }
  Run all = JoinSiblings(std::move(processes));
  all.has_other_events = has_other_events;
  return all;
}

}  // namespace ridge
