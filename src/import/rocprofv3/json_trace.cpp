#include <algorithm>
#include <deque>
#include <unordered_map>

#include "base/format.hpp"
#include "import/csv/numbers.hpp"
#include "import/json_records.hpp"
#include "import/rocprofv3/process_trace.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;

int64_t CountAt(const JsonRecord& record, std::string_view path) {
  return record.Integer(path).value_or(0);
}

ProcessTrace::Record RecordOf(const JsonRecord& record) {
  return {record.Integer("start_timestamp"), record.Integer("end_timestamp"),
          CountAt(record, "correlation_id.internal")};
}

// The part of the file that is about one process.
class Section {
 public:
  Section(TraceBuilder& builder, const timeline::Process& process) : trace_(builder, process) {}

  ProcessTrace& Trace() { return trace_; }

  // rocprofv3 writes what records refer to before them. If a section has it the other way round,
  // or lacks some of it, its records wait for a second reading.
  bool TakesRecords(bool is_second_reading) {
    if (!is_ready_) is_ready_ = !agents_.empty() && !operations_.empty() && !symbols_.empty();
    return *is_ready_ != is_second_reading;
  }
  [[nodiscard]] bool NeedsSecondReading() const { return !is_ready_.value_or(true); }

  void AddAgent(const JsonRecord& record) {
    agents_[CountAt(record, "id.handle")] = {
        static_cast<int32_t>(
            record.Integer("logical_node_id").value_or(CountAt(record, "node_id"))),
        record.Text("name").starts_with("gfx")};
  }

  void AddOperations(const JsonRecord& record) {
    std::vector<std::string>& names = operations_.emplace_back();
    for (const JsonField& field : record.fields) {
      if (field.path == "operations") names.push_back(field.text);
    }
  }

  void AddMessage(const JsonRecord& record) {
    messages_[CountAt(record, "key")] = record.Text("value");
  }

  void AddSymbol(const JsonRecord& record) {
    const std::string_view formatted = record.Text("formatted_kernel_name");
    symbols_[CountAt(record, "kernel_id")] = {
        std::string(formatted.empty() ? record.Text("kernel_name") : formatted),
        {CountAt(record, "arch_vgpr_count"), CountAt(record, "accum_vgpr_count"),
         CountAt(record, "sgpr_count")}};
  }

  void AddKernel(const JsonRecord& record) {
    const auto count = std::bind_front(CountAt, std::cref(record));
    const Symbol& symbol = symbols_[count("dispatch_info.kernel_id")];
    trace_.AddKernel(
        RecordOf(record),
        {symbol.name,
         agents_[count("dispatch_info.agent_id.handle")].id,
         count("dispatch_info.queue_id.handle"),
         {count("dispatch_info.grid_size.x"), count("dispatch_info.grid_size.y"),
          count("dispatch_info.grid_size.z")},
         {count("dispatch_info.workgroup_size.x"), count("dispatch_info.workgroup_size.y"),
          count("dispatch_info.workgroup_size.z")},
         count("dispatch_info.group_segment_size"),
         count("dispatch_info.private_segment_size"),
         symbol.registers});
  }

  void AddCall(const JsonRecord& record) {
    trace_.AddCall(RecordOf(record), CountAt(record, "thread_id"), OperationOf(record));
  }

  void AddMarker(const JsonRecord& record) {
    const auto message = messages_.find(RecordOf(record).correlation_id);
    trace_.AddMarker(RecordOf(record), CountAt(record, "thread_id"),
                     message == messages_.end() ? OperationOf(record) : message->second);
  }

  void AddCopy(const JsonRecord& record) {
    trace_.AddCopy(RecordOf(record), OperationOf(record),
                   agents_[CountAt(record, "src_agent_id.handle")].id,
                   agents_[CountAt(record, "dst_agent_id.handle")].id, CountAt(record, "bytes"));
  }

  void AddAllocation(const JsonRecord& record) {
    const Agent agent = agents_[CountAt(record, "agent_id.handle")];
    const std::string_view address = record.Text("address");
    trace_.AddAllocation({RecordOf(record), OperationOf(record).ends_with("FREE"),
                          ParseId(address.empty() ? record.Text("address.handle") : address),
                          CountAt(record, "allocation_size"),
                          agent.is_gpu ? std::optional(agent.id) : std::nullopt});
  }

 private:
  struct Agent {
    int32_t id = 0;
    bool is_gpu = false;
  };
  struct Symbol {
    std::string name;
    std::array<int64_t, 3> registers{};
  };

  [[nodiscard]] std::string_view OperationOf(const JsonRecord& record) const {
    const auto kind = static_cast<size_t>(CountAt(record, "kind"));
    const auto operation = static_cast<size_t>(CountAt(record, "operation"));
    if (kind >= operations_.size() || operation >= operations_[kind].size()) return {};
    return operations_[kind][operation];
  }

  ProcessTrace trace_;
  std::optional<bool> is_ready_;
  std::unordered_map<int64_t, Agent> agents_;
  std::vector<std::vector<std::string>> operations_;  // Of each kind of record.
  std::unordered_map<int64_t, std::string> messages_;
  std::unordered_map<int64_t, Symbol> symbols_;
};

class JsonTrace {
 public:
  JsonTrace(TraceBuilder& builder, timeline::Process process)
      : builder_(builder), process_(std::move(process)) {}

  void Read(const fs::path& path) {
    const std::string name = path.filename();
    if (!ReadJsonRecords(path, Visitors(false))) builder_.AddNotes({CutOffJsonNote(path)});
    if (std::ranges::any_of(sections_, &Section::NeedsSecondReading)) {
      current_ = 0;
      ReadJsonRecords(path, Visitors(true));
    }
    for (Section& section : sections_) section.Trace().Finish(name);
  }

 private:
  using Add = void (Section::*)(const JsonRecord&);

  Section& Current() {
    while (current_ >= sections_.size()) sections_.emplace_back(builder_, process_);
    return sections_[current_];
  }

  JsonVisitors Visitors(bool is_second_reading) {
    const auto path = [](std::string_view inner) { return Format("{}.{}", kJsonRoot, inner); };
    JsonVisitors visitors{.end_of_section = [this] { ++current_; }};
    for (const auto& [array, add] :
         {std::pair<const char*, Add>("kernel_dispatch", &Section::AddKernel),
          {"hip_api", &Section::AddCall},
          {"hsa_api", &Section::AddCall},
          {"rccl_api", &Section::AddCall},
          {"marker_api", &Section::AddMarker},
          {"memory_copy", &Section::AddCopy},
          {"memory_allocation", &Section::AddAllocation}}) {
      visitors.records[path("buffer_records.") + array] = [=, this, add = add](auto& record) {
        if (Current().TakesRecords(is_second_reading)) (Current().*add)(record);
      };
    }
    if (is_second_reading) return visitors;
    for (const auto& [array, add] : {std::pair<const char*, Add>("agents", &Section::AddAgent),
                                     {"strings.buffer_records", &Section::AddOperations},
                                     {"strings.marker_api", &Section::AddMessage},
                                     {"kernel_symbols", &Section::AddSymbol}}) {
      visitors.records[path(array)] = [this, add = add](auto& record) { (Current().*add)(record); };
    }
    visitors.records[path("callback_records.counter_collection")] = [this](const JsonRecord&) {
      builder_.GetFacts().has_counters = true;
    };
    visitors.texts[path("metadata.pid")] = [this](std::string_view pid) {
      Current().Trace().GetProcess().pid = static_cast<int32_t>(ParseHandle(pid).value_or(0));
    };
    visitors.texts[path("metadata.command")] = [this](std::string_view word) {
      std::string& name = Current().Trace().GetProcess().name;
      name.append(name.empty() ? "" : " ").append(word);
    };
    return visitors;
  }

  TraceBuilder& builder_;
  timeline::Process process_;
  std::deque<Section> sections_;
  size_t current_ = 0;
};

}  // namespace

void ReadJsonTrace(const fs::path& path, const timeline::Process& process, TraceBuilder& builder) {
  JsonTrace(builder, process).Read(path);
}

}  // namespace ridge
