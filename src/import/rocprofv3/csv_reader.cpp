#include <functional>

#include "import/amd/launch_columns.hpp"
#include "import/amd/long_csv.hpp"
#include "import/recording.hpp"
#include "import/rocprofv3/process_readers.hpp"
#include "import/rocprofv3/process_trace.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

void ReadAgents(CsvFile& file, Agents& agents) {
  file.ForEachRow([&](const CsvRow& row) {
    Agents::Fields fields;
    for (size_t i = 0; i < file.Header().Names().size(); ++i) {
      if (row.IsAmbiguous(i)) {
        row.Flag(Flaw::kUnreadableCell, row.Bare(i));
        continue;
      }
      const std::optional<int64_t> number = row.Integer(i);
      fields[file.Header().Key(i)] = number ? std::to_string(*number) : row.Text(i);
    }
    agents.Add(fields);
  });
}

void ReadKernelTrace(CsvFile& file, RunBuilder& builder) {
  const LaunchColumns columns = FindLaunchColumns(file);
  std::vector<std::vector<Launch>> parts(file.BatchSize());
  const auto parse = [&](CsvRows& rows, size_t slot) {
    parts[slot].clear();
    while (const CsvRow* row = rows.Next()) {
      if (Launch launch; columns.Read(*row, launch)) parts[slot].push_back(std::move(launch));
    }
  };
  while (const size_t count = file.ReadBatch(parse)) {
    for (size_t slot = 0; slot < count; ++slot) {
      for (const Launch& launch : parts[slot]) {
        if (!builder.AddTraced(launch)) file.Flaws().Add(Flaw::kDuplicateRow);
      }
    }
  }
}

// Marker and API traces have the same columns.
void ForEachHostSpan(CsvFile& file, const std::function<void(MarkerRanges::Range)>& visit) {
  const CsvHeader& header = file.Header();
  const size_t name = header.Find({"function"});
  const size_t thread = header.Find({"threadid"});
  ForEachCsvRecord(file, [&](const ProcessTrace::Record& record, const CsvRow& row) {
    if (!record.start_ns || !record.end_ns) return row.Flag(Flaw::kUnreadableCell);
    visit({row.Text(name), row.Integer(thread).value_or(0), record.correlation_id, *record.start_ns,
           *record.end_ns});
  });
}

}  // namespace

const fs::path& ProcessCsvFiles::FileOfOtherEvents() const {
  if (!api_traces.empty()) return api_traces[0];
  if (!markers.empty()) return markers;
  return copies.empty() ? allocations : copies;
}

void ReadIfUsable(const fs::path& path, std::string_view anchor, std::vector<Note>& notes,
                  const std::function<void(CsvFile&)>& read) {
  if (path.empty()) return;
  try {
    CsvFile file(path, {.anchors = {anchor}});
    read(file);
    file.ReportFlaws(notes);
  } catch (const NoTableError& error) {
    notes.push_back(SetAside(error));
  }
}

Run ReadRocprofv3Csv(const ProcessCsvFiles& files, const std::string& name,
                     const ImportOptions& options) {
  std::vector<Note> agent_notes;
  Agents agents;
  ReadIfUsable(files.agents, "Node_Id", agent_notes,
               [&](CsvFile& file) { ReadAgents(file, agents); });
  RunBuilder builder = AmdRunBuilder(name, WantedCounters(options, agents.Devices()));
  std::vector<Note>& notes = builder.Notes();
  notes = std::move(agent_notes);
  ReadIfUsable(files.counters, "Kernel_Name", notes,
               [&](CsvFile& file) { ReadLongCsv(file, builder); });
  ReadIfUsable(files.kernel_trace, "Kernel_Name", notes,
               [&](CsvFile& file) { ReadKernelTrace(file, builder); });

  MarkerRanges ranges;
  ReadIfUsable(files.markers, "Function", notes, [&](CsvFile& file) {
    ForEachHostSpan(file, [&](MarkerRanges::Range range) { ranges.Add(std::move(range)); });
  });
  for (const fs::path& path : files.api_traces) {
    if (ranges.Empty()) break;
    ReadIfUsable(path, "Function", notes, [&](CsvFile& file) {
      ForEachHostSpan(file, [&](const MarkerRanges::Range& call) { ranges.AddHostCall(call); });
    });
  }
  Run run = FinishProcess(std::move(builder), ranges, agents);
  run.has_other_events = !files.FileOfOtherEvents().empty();
  return run;
}

}  // namespace ridge
