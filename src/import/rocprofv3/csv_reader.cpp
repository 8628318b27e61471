#include <functional>
#include <set>

#include "import/amd/launch_columns.hpp"
#include "import/amd/long_csv.hpp"
#include "import/rocprofv3/process_readers.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

// The sound rows of any of the files that hold more than kernels.
void ForEachSpan(CsvFile& file, const std::function<void(const HostSpan&, const CsvRow&)>& visit) {
  const size_t start = file.Header().Find({"starttimestamp"});
  const size_t end = file.Header().Find({"endtimestamp"});
  const size_t correlation = file.Header().Find({"correlationid"});
  const size_t thread = file.Header().Find({"threadid"});
  file.ForEachRow([&](const CsvRow& row) {
    // A spreadsheet's row of totals has times too.
    if (correlation != kNoColumn && row.Bare(correlation).empty())
      return row.Flag(Flaw::kMalformedRow);
    // One that a spreadsheet has rounded is no time.
    const auto time = [&](size_t column) {
      const std::optional<Timestamp> read = row.Time(column);
      return read && read->resolution_ns <= 1 ? std::optional(read->ns) : std::nullopt;
    };
    visit({time(start), time(end), row.Integer(correlation).value_or(0),
           row.Integer(thread).value_or(0)},
          row);
  });
}

class CsvReader {
 public:
  explicit CsvReader(const ProcessRequest& request) : process_(request) {}

  Run Read(const ProcessCsvFiles& files) && {
    ReadFile(files.agents, "Node_Id", &CsvReader::ReadAgents);
    if (!files.counters.empty()) process_.NoteCounters();
    if (builder_.TakesDispatches())
      ReadFile(files.counters, "Kernel_Name", &CsvReader::ReadCounters);
    ReadFile(files.kernel_trace, "Kernel_Name", &CsvReader::ReadKernels);
    ReadFile(files.markers, "Function", &CsvReader::ReadHostSpans<true>);
    if (builder_.EndRanges()) {
      for (const fs::path& path : files.api_traces)
        ReadFile(path, "Function", &CsvReader::ReadHostSpans<false>);
    }
    if (builder_.TakesEvents()) {
      ReadFile(files.copies, "Direction", &CsvReader::ReadCopies);
      ReadFile(files.allocations, "Allocation_Size", &CsvReader::ReadAllocations);
    }
    return std::move(process_).Finish();
  }

 private:
  // `anchor` is a column that the file must have. An unusable file costs only what it holds.
  void ReadFile(const fs::path& path, std::string_view anchor, void (CsvReader::*read)(CsvFile&)) {
    if (!path.empty())
      ReadIfUsable(path, {.anchors = {anchor}}, builder_.Notes(), std::bind_front(read, this));
  }

  void ReadAgents(CsvFile& file) {
    const size_t node = file.Header().Find({"logicalnodeid", "nodeid"});
    const size_t type = file.Header().Find({"agenttype"});
    file.ForEachRow([&](const CsvRow& row) {
      if (row.Bare(type) == "CPU") cpus_.insert(ReadAgent(row, node));
      AgentFields fields;
      for (size_t i = 0; i < file.Header().Names().size(); ++i) {
        if (row.IsAmbiguous(i)) {
          row.Flag(Flaw::kUnreadableCell, row.Bare(i));
          continue;
        }
        const std::optional<int64_t> number = row.Integer(i);
        fields[file.Header().Key(i)] = number ? std::to_string(*number) : row.Text(i);
      }
      process_.AddAgent(fields);
    });
  }

  void ReadCounters(CsvFile& file) { ReadLongCsv(file, builder_); }

  void ReadKernels(CsvFile& file) {
    const LaunchColumns columns = FindLaunchColumns(file);
    using Part = std::vector<Launch>;
    const auto parse = [&](CsvRows& rows, Part& part) {
      part.clear();
      while (const CsvRow* row = rows.Next()) {
        if (Launch launch; columns.Read(*row, launch)) part.push_back(std::move(launch));
      }
    };
    file.ForEachBatch<Part>(parse, [&](std::span<const Part> batch) {
      for (const Part& part : batch) {
        for (const Launch& launch : part) {
          if (!builder_.AddTraced(launch)) file.Flaws().Add(Flaw::kDuplicateRow);
        }
      }
    });
  }

  // Marker and API traces have the same columns, and only they name the process.
  template <bool kAreMarkers>
  void ReadHostSpans(CsvFile& file) {
    const size_t name = file.Header().Find({"function"});
    const size_t pid = file.Header().Find({"processid"});
    ProcessEvents* events = builder_.EventsOf();
    ForEachSpan(file, [&](const HostSpan& span, const CsvRow& row) {
      if (const std::optional<int64_t> id = row.Integer(pid); id && events) events->SetPid(*id);
      if (!events && (!span.start_ns || !span.end_ns)) return row.Flag(Flaw::kUnreadableCell);
      kAreMarkers ? builder_.AddRange(span, row.Text(name))
                  : builder_.AddCall(span, row.Text(name));
    });
  }

  void ReadCopies(CsvFile& file) {
    const size_t direction = file.Header().Find({"direction"});
    const size_t source = file.Header().Find({"sourceagentid"});
    const size_t destination = file.Header().Find({"destinationagentid"});
    ForEachSpan(file, [&](const HostSpan& span, const CsvRow& row) {
      process_.AddCopy(span, row.Bare(direction), ReadAgent(row, source),
                       ReadAgent(row, destination), 0);
    });
  }

  void ReadAllocations(CsvFile& file) {
    const size_t operation = file.Header().Find({"operation"});
    const size_t agent = file.Header().Find({"agentid"});
    const size_t size = file.Header().Find({"allocationsize"});
    const size_t address = file.Header().Find({"address"});
    ForEachSpan(file, [&](const HostSpan& span, const CsvRow& row) {
      const std::string_view label = row.Bare(agent);
      const bool is_host = label.starts_with("CPU") ||
                           (!label.starts_with("GPU") && cpus_.contains(ReadAgent(row, agent)));
      builder_.EventsOf()->AddMemoryChange(
          {span, row.Bare(operation).ends_with("FREE"), ParseId(row.Bare(address)),
           row.Integer(size).value_or(0),
           is_host ? std::nullopt : std::optional(ReadAgent(row, agent))});
    });
  }

  ProcessReader process_;
  RunBuilder& builder_ = process_.Builder();
  std::set<int32_t> cpus_;
};

}  // namespace

const fs::path& ProcessCsvFiles::FileOfOtherEvents() const {
  if (!api_traces.empty()) return api_traces[0];
  if (!markers.empty()) return markers;
  return copies.empty() ? allocations : copies;
}

Run ReadRocprofv3Csv(const ProcessCsvFiles& files, const ProcessRequest& request) {
  return CsvReader(request).Read(files);
}

}  // namespace ridge
