#include <functional>
#include <set>

#include "base/text.hpp"
#include "import/amd/launch_columns.hpp"
#include "import/csv/csv_file.hpp"
#include "import/rocprofv3/process_trace.hpp"

namespace ridge {
namespace {

class CsvTrace {
 public:
  explicit CsvTrace(ProcessTrace& trace) : trace_(trace) {}

  void ReadAgents(CsvFile& file) {
    const size_t node = file.Header().Find({"logicalnodeid", "nodeid"});
    const size_t type = file.Header().Find({"agenttype"});
    file.ForEachRow([&](const CsvRow& row) {
      if (row.Bare(type) == "CPU") cpus_.insert(ReadAgent(row, node));
    });
  }

  void ReadKernels(CsvFile& file) {
    const CsvHeader& header = file.Header();
    const size_t name = header.Find({"kernelname"});
    const size_t agent = header.Find({"agentid"});
    const size_t queue = header.Find({"queueid"});
    const size_t lds = header.Find({"ldsblocksize", "groupsegmentsize"});
    const size_t scratch = header.Find({"scratchsize", "privatesegmentsize"});
    const auto find = [&](const char* a, const char* b, const char* c) {
      return std::array{header.Find({a}), header.Find({b}), header.Find({c})};
    };
    const auto grid = find("gridsizex", "gridsizey", "gridsizez");
    const auto workgroup = find("workgroupsizex", "workgroupsizey", "workgroupsizez");
    const auto registers = find("vgprcount", "accumvgprcount", "sgprcount");
    ForEachCsvRecord(file, [&](const ProcessTrace::Record& record, const CsvRow& row) {
      const auto count = [&](size_t column) { return row.Integer(column).value_or(0); };
      const auto counts = [&](const std::array<size_t, 3>& columns) {
        return std::array{count(columns[0]), count(columns[1]), count(columns[2])};
      };
      trace_.AddKernel(record, {row.Text(name), ReadAgent(row, agent), count(queue), counts(grid),
                                counts(workgroup), count(lds), count(scratch), counts(registers)});
    });
  }

  void ReadCalls(CsvFile& file) { ReadHostSpans(file, &ProcessTrace::AddCall); }
  void ReadMarkers(CsvFile& file) { ReadHostSpans(file, &ProcessTrace::AddMarker); }

  void ReadCopies(CsvFile& file) {
    const size_t direction = file.Header().Find({"direction"});
    const size_t source = file.Header().Find({"sourceagentid"});
    const size_t destination = file.Header().Find({"destinationagentid"});
    ForEachCsvRecord(file, [&](const ProcessTrace::Record& record, const CsvRow& row) {
      trace_.AddCopy(record, row.Bare(direction), ReadAgent(row, source),
                     ReadAgent(row, destination), 0);
    });
  }

  void ReadAllocations(CsvFile& file) {
    const size_t operation = file.Header().Find({"operation"});
    const size_t agent = file.Header().Find({"agentid"});
    const size_t size = file.Header().Find({"allocationsize"});
    const size_t address = file.Header().Find({"address"});
    ForEachCsvRecord(file, [&](const ProcessTrace::Record& record, const CsvRow& row) {
      const std::string_view label = row.Bare(agent);
      const bool is_host = label.starts_with("CPU") ||
                           (!label.starts_with("GPU") && cpus_.contains(ReadAgent(row, agent)));
      trace_.AddAllocation({record, row.Bare(operation).ends_with("FREE"),
                            ParseId(row.Bare(address)), row.Integer(size).value_or(0),
                            is_host ? std::nullopt : std::optional(ReadAgent(row, agent))});
    });
  }

 private:
  void ReadHostSpans(CsvFile& file, decltype(&ProcessTrace::AddCall) add) {
    const size_t name = file.Header().Find({"function"});
    const size_t process = file.Header().Find({"processid"});
    const size_t thread = file.Header().Find({"threadid"});
    ForEachCsvRecord(file, [&](const ProcessTrace::Record& record, const CsvRow& row) {
      int32_t& pid = trace_.GetProcess().pid;
      pid = static_cast<int32_t>(row.Integer(process).value_or(pid));
      (trace_.*add)(record, row.Integer(thread).value_or(0), row.Text(name));
    });
  }

  ProcessTrace& trace_;
  std::set<int32_t> cpus_;
};

}  // namespace

void ForEachCsvRecord(
    CsvFile& file, const std::function<void(const ProcessTrace::Record&, const CsvRow&)>& visit) {
  const size_t start = file.Header().Find({"starttimestamp"});
  const size_t end = file.Header().Find({"endtimestamp"});
  const size_t correlation = file.Header().Find({"correlationid"});
  file.ForEachRow([&](const CsvRow& row) {
    // A spreadsheet's row of totals has times too.
    if (correlation != kNoColumn && row.Bare(correlation).empty())
      return row.Flag(Flaw::kMalformedRow);
    // One that a spreadsheet has rounded is no time.
    const auto time = [&](size_t column) {
      const std::optional<Timestamp> read = row.Time(column);
      return read && read->resolution_ns <= 1 ? std::optional(read->ns) : std::nullopt;
    };
    visit({time(start), time(end), row.Integer(correlation).value_or(0)}, row);
  });
}

void ReadCsvTrace(const ProcessCsvFiles& files, const timeline::Process& process,
                  TraceBuilder& builder) {
  ProcessTrace trace(builder, process);
  CsvTrace reader(trace);
  std::vector<Note> notes;
  const auto read = [&](const std::filesystem::path& path, std::string_view anchor, auto function) {
    ReadIfUsable(path, anchor, notes, std::bind_front(function, &reader));
  };
  read(files.agents, "Node_Id", &CsvTrace::ReadAgents);
  read(files.kernel_trace, "Kernel_Name", &CsvTrace::ReadKernels);
  for (const auto& path : files.api_traces) read(path, "Function", &CsvTrace::ReadCalls);
  read(files.markers, "Function", &CsvTrace::ReadMarkers);
  read(files.copies, "Direction", &CsvTrace::ReadCopies);
  read(files.allocations, "Allocation_Size", &CsvTrace::ReadAllocations);
  builder.GetFacts().has_counters |= !files.counters.empty();
  builder.AddNotes(notes);
  trace.Finish("rocprofv3's CSV");
}

}  // namespace ridge
