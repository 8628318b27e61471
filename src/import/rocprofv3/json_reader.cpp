#include <array>
#include <deque>
#include <unordered_map>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/csv/csv_header.hpp"
#include "import/input_file.hpp"
#include "import/json_records.hpp"
#include "import/rocprofv3/pc_sample_records.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

int64_t CountAt(const JsonRecord& record, std::string_view path) {
  return record.Integer(path).value_or(0);
}

std::array<double, 3> ExtentOf(const JsonRecord& size) {
  return {size.Number("x"), size.Number("y"), size.Number("z")};
}

HostSpan SpanOf(const JsonRecord& record) {
  return {record.Integer("start_timestamp"), record.Integer("end_timestamp"),
          CountAt(record, "correlation_id.internal"), CountAt(record, "thread_id")};
}

// The part of the file that is about one process. Its records refer to definitions by id.
// rocprofv3 writes those first; a record that comes before its own waits for the end.
class Section {
 public:
  explicit Section(const ProcessRequest& request) : process_(request), code_(request.code) {}

  void SetPid(std::string_view pid) { builder_.EventsOf()->SetPid(ParseHandle(pid).value_or(0)); }
  void AddCommandWord(std::string_view word) { builder_.EventsOf()->AddToName(word); }

  void AddAgent(const JsonRecord& record) {
    AgentFields fields;
    for (const JsonField& field : record.fields)
      fields.try_emplace(ColumnKey(field.path), field.text);
    process_.AddAgent(fields);
    agents_[CountAt(record, "id.handle")] = {
        static_cast<int32_t>(
            record.Integer("logical_node_id").value_or(CountAt(record, "node_id"))),
        record.Text("name").starts_with("gfx")};
  }

  void AddCounter(const JsonRecord& record) {
    counter_names_[CountAt(record, "id.handle")] = record.Text("name");
  }
  void AddMessage(const JsonRecord& record) {
    messages_[CountAt(record, "key")] = record.Text("value");
  }

  void AddOperations(const JsonRecord& record) {
    std::vector<std::string>& names = operations_.emplace_back();
    for (const JsonField& field : record.fields) {
      if (field.path == "operations") names.push_back(field.text);
    }
  }

  void AddSymbol(const JsonRecord& record) {
    const std::string_view formatted = record.Text("formatted_kernel_name");
    const KernelSymbol& symbol = symbols_[CountAt(record, "kernel_id")] = {
        std::string(formatted.empty() ? record.Text("kernel_name") : formatted),
        record.Number("arch_vgpr_count"), record.Number("accum_vgpr_count"),
        record.Number("sgpr_count")};
    samples_.AddSymbol(record);
    if (code_)
      (*code_)[CountAt(record, "code_object_id")].kernels.emplace(record.Text("kernel_name"),
                                                                  symbol.name);
  }

  // A traced launch completes the counted one, which may follow.
  void AddTraced(const JsonRecord& record) {
    const Pending dispatch = ReadDispatch(record, record);
    if (!builder_.TakesDispatches() && !agents_.empty() && symbols_.contains(dispatch.kernel_id))
      return Trace(dispatch);
    traced_.push_back(dispatch);
  }

  // There is a value for each instance of a counter, with its id before or after it.
  void AddCounted(const JsonRecord& record) {
    process_.NoteCounters();
    if (!builder_.TakesDispatches()) return;
    std::vector<int64_t> ids;
    std::vector<double> values;
    for (const JsonField& field : record.fields) {
      if (field.path == "records.counter_id.handle")
        ids.push_back(ParseHandle(field.text).value_or(0));
      if (field.path == "records.value")
        values.push_back(ParseNumber(field.text).value_or(kUnknown));
    }
    if (ids.size() != values.size()) return damage_.Add(Flaw::kDanglingRecord);
    Sums& sums =
        counted_.emplace_back(ReadDispatch(record, record.Part("dispatch_data")), Sums()).second;
    for (size_t i = 0; i < ids.size(); ++i) sums[ids[i]] += values[i];
  }

  void AddCall(const JsonRecord& record) {
    When(!operations_.empty() || !builder_.TakesEvents(),
         [this, call = CallOf(record)] { builder_.AddCall(call.span, NameOf(call)); });
  }

  void AddMarker(const JsonRecord& record) {
    const Call call = CallOf(record);
    When(messages_.contains(call.span.correlation_id), [this, call] {
      const auto message = messages_.find(call.span.correlation_id);
      const bool is_named = message != messages_.end() && !message->second.empty();
      builder_.AddRange(call.span, is_named ? message->second : NameOf(call), is_named);
    });
  }

  void AddCopy(const JsonRecord& record) {
    When(!operations_.empty() && !agents_.empty(),
         [this, call = CallOf(record), source = CountAt(record, "src_agent_id.handle"),
          destination = CountAt(record, "dst_agent_id.handle"), bytes = CountAt(record, "bytes")] {
           process_.AddCopy(call.span, NameOf(call), agents_[source].id, agents_[destination].id,
                            bytes);
         });
  }

  void AddAllocation(const JsonRecord& record) {
    const std::string_view text = record.Text("address");
    When(!operations_.empty() && !agents_.empty(),
         [this, call = CallOf(record), handle = CountAt(record, "agent_id.handle"),
          address = ParseId(text.empty() ? record.Text("address.handle") : text),
          bytes = CountAt(record, "allocation_size")] {
           const Agent agent = agents_[handle];
           builder_.EventsOf()->AddMemoryChange(
               {call.span, NameOf(call).ends_with("FREE"), address, bytes,
                agent.is_gpu ? std::optional(agent.id) : std::nullopt});
         });
  }

  void AddCodeObject(const JsonRecord& record) {
    samples_.AddCodeObject(record);
    if (code_) (*code_)[CountAt(record, "code_object_id")].uri = record.Text("uri");
  }

  void AddSample(const JsonRecord& record) { samples_.AddSample(record); }
  void AddInstruction(std::string_view text) { samples_.AddInstruction(text); }
  void AddComment(std::string_view text) { samples_.AddComment(text); }

  Run Finish(const std::string& file, bool is_whole) && {
    for (const auto& [dispatch, sums] : counted_) {
      if (const std::optional<Launch> launch = Resolve(dispatch))
        AddValues(builder_.Add(*launch), sums);
    }
    for (; !waiting_.empty(); waiting_.pop_front()) waiting_.front()();
    if (traced_.empty()) {
      for (const auto& [id, sampled] : samples_.DispatchesByAddress()) {
        const Launch launch{.id = id};
        traced_.push_back({launch, sampled.kernel_id, sampled.agent});
      }
    }
    for (; !traced_.empty(); traced_.pop_front()) Trace(traced_.front());
    damage_.Report(file, builder_.Notes());
    if (!is_whole) {
      builder_.Notes().push_back(
          {"cut_off",
           Format("{} breaks off or stops being JSON; what precedes the break is used.", file)});
    }
    Run run = std::move(process_).Finish();
    samples_.AddTo(run.workload);
    return run;
  }

 private:
  using Sums = std::map<int64_t, double>;  // By the counter's id.
  struct Agent {
    int32_t id = 0;
    bool is_gpu = false;
  };
  struct Call {
    HostSpan span;
    size_t kind;
    size_t operation;
  };
  struct Pending {
    Launch launch;
    int64_t kernel_id;
    int64_t agent;
  };

  void When(bool is_ready, const auto& add) {
    if (is_ready) return add();
    waiting_.emplace_back(add);
  }

  static Call CallOf(const JsonRecord& record) {
    return {SpanOf(record), static_cast<size_t>(CountAt(record, "kind")),
            static_cast<size_t>(CountAt(record, "operation"))};
  }

  [[nodiscard]] std::string_view NameOf(const Call& call) const {
    if (call.kind >= operations_.size() || call.operation >= operations_[call.kind].size())
      return {};
    return operations_[call.kind][call.operation];
  }

  // Counter records keep all but the thread one level down, in `data`.
  Pending ReadDispatch(const JsonRecord& record, const JsonRecord& data) {
    const HostSpan span = SpanOf(data);
    const JsonRecord info = data.Part("dispatch_info");
    Launch launch{.shape = {.lds_bytes = info.Number("group_segment_size"),
                            .scratch_bytes = info.Number("private_segment_size")},
                  .id = info.Integer("dispatch_id").value_or(span.correlation_id),
                  .thread_id = CountAt(record, "thread_id"),
                  .correlation_id = span.correlation_id,
                  .stream = info.Integer("queue_id.handle").value_or(-1)};
    launch.SetSizes(ExtentOf(info.Part("grid_size")), ExtentOf(info.Part("workgroup_size")));
    if (const std::optional<Flaw> flaw = launch.SetTimes(span); flaw && span.end_ns)
      damage_.Add(*flaw);
    return {launch, info.Integer("kernel_id").value_or(-1), CountAt(info, "agent_id.handle")};
  }

  std::optional<Launch> Resolve(const Pending& dispatch) {
    const auto symbol = symbols_.find(dispatch.kernel_id);
    if (symbol == symbols_.end() || symbol->second.name.empty()) {
      damage_.Add(Flaw::kDanglingRecord);
      return std::nullopt;
    }
    Launch launch = dispatch.launch;
    launch.SetSymbol(symbol->second);
    launch.gpu_id = agents_[dispatch.agent].id;
    return launch;
  }

  void Trace(const Pending& dispatch) {
    const std::optional<Launch> launch = Resolve(dispatch);
    if (launch && !builder_.AddTraced(*launch)) damage_.Add(Flaw::kDuplicateRow);
  }

  void AddValues(DispatchIndex launch, const Sums& sums) {
    for (const auto& [id, sum] : sums) {
      const auto name = counter_names_.find(id);
      if (name == counter_names_.end()) {
        damage_.Add(Flaw::kDanglingRecord);
      } else if (!builder_.SetValue(launch, builder_.Counter(name->second),
                                    CheckedCount(sum, damage_))) {
        damage_.Add(Flaw::kDuplicateRow);
      }
    }
  }

  ProcessReader process_;
  RunBuilder& builder_ = process_.Builder();
  LoadedCode* code_;
  std::unordered_map<int64_t, Agent> agents_;
  std::unordered_map<int64_t, std::string> counter_names_;
  std::unordered_map<int64_t, KernelSymbol> symbols_;
  std::unordered_map<int64_t, std::string> messages_;
  std::vector<std::vector<std::string>> operations_;  // Of each kind of record.
  std::vector<std::pair<Pending, Sums>> counted_;
  std::deque<Pending> traced_;
  std::deque<std::function<void()>> waiting_;
  PcSampleRecords samples_;
  Damage damage_;
};

}  // namespace

bool IsRocprofv3Json(const fs::path& path) {
  return ReadFirstBytes(path, 256).find(Format("\"{}\"", kJsonRoot)) != std::string::npos;
}

Run ReadRocprofv3Json(const fs::path& path, ProcessRequest request) {
  std::optional<Section> section(std::in_place, request);
  JsonVisitors visitors;
  const auto on = [&](auto& where, std::string_view inner, auto add) {
    where[Format("{}.{}", kJsonRoot, inner)] = [&section, add](const auto& value) {
      (*section.*add)(value);
    };
  };
  on(visitors.records, "agents", &Section::AddAgent);
  on(visitors.records, "counters", &Section::AddCounter);
  on(visitors.records, "kernel_symbols", &Section::AddSymbol);
  on(visitors.records, "strings.buffer_records", &Section::AddOperations);
  on(visitors.records, "strings.marker_api", &Section::AddMessage);
  on(visitors.records, "callback_records.counter_collection", &Section::AddCounted);
  on(visitors.records, "buffer_records.kernel_dispatch", &Section::AddTraced);
  on(visitors.records, "buffer_records.marker_api", &Section::AddMarker);
  on(visitors.records, "buffer_records.hip_api", &Section::AddCall);
  if (request.events.builder) {
    on(visitors.texts, "metadata.pid", &Section::SetPid);
    on(visitors.texts, "metadata.command", &Section::AddCommandWord);
    on(visitors.records, "buffer_records.hsa_api", &Section::AddCall);
    on(visitors.records, "buffer_records.rccl_api", &Section::AddCall);
    on(visitors.records, "buffer_records.memory_copy", &Section::AddCopy);
    on(visitors.records, "buffer_records.memory_allocation", &Section::AddAllocation);
  }
  if (!request.events.is_only_output) {
    on(visitors.records, "code_objects", &Section::AddCodeObject);
    on(visitors.records, "buffer_records.pc_sample_host_trap", &Section::AddSample);
    on(visitors.records, "buffer_records.pc_sample_stochastic", &Section::AddSample);
    on(visitors.texts, "strings.pc_sample_instructions", &Section::AddInstruction);
    on(visitors.texts, "strings.pc_sample_comments", &Section::AddComment);
  }
  std::vector<Run> processes;
  visitors.end_of_section = [&] {
    processes.push_back(std::move(*section).Finish(path.filename(), true));
    if (request.events.first_guest) ++*request.events.first_guest;
    section.emplace(request);
  };
  if (!ReadJsonRecords(path, visitors))
    processes.push_back(std::move(*section).Finish(path.filename(), false));
  return JoinSiblings(std::move(processes));
}

}  // namespace ridge
