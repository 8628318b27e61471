#include "import/amd/wide_csv.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/parallel.hpp"
#include "import/amd/counter_names.hpp"
#include "store/build/run_builder.hpp"

namespace ridge {
namespace {

// Keys of columns that are neither counters nor read as part of a launch.
constexpr auto kBookkeeping = std::to_array<std::string_view>(
    {"completens", "dispatchns", "durationns", "fbar", "guid", "index", "kernelid", "kind", "node",
     "obj", "pid", "queueid", "queueindex", "sig", "streamid", "tid", "unnamed0", "wavesize",
     "xccindex"});

constexpr size_t kMostRowsReserved = size_t{1} << 22;
constexpr size_t kValuesPerTask = size_t{1} << 15;

// A join with pandas repeats columns under names like "obj_3" and "SQ_WAVES.1".
std::string_view WithoutJoinSuffix(std::string_view name) {
  const size_t mark = name.find_last_not_of("0123456789");
  const bool has_suffix =
      mark < name.size() - 1 && (name[mark] == '_' || name[mark] == '.' || name[mark] == ' ');
  return has_suffix ? name.substr(0, mark) : name;
}

// The rows of one block of the file.
struct Part {
  std::vector<Launch> launches;
  std::vector<double> values;  // Row after row; there may be spare ones at the end.
};

void Parse(CsvRows& rows, const LaunchColumns& columns, const std::vector<size_t>& counter_columns,
           Part& part) {
  part.launches.clear();
  while (const CsvRow* row = rows.Next()) {
    Launch launch;
    if (!columns.Read(*row, launch)) continue;
    const size_t filled = part.launches.size() * counter_columns.size();
    part.launches.push_back(std::move(launch));
    part.values.resize(std::max(part.values.size(), filled + counter_columns.size()));
    double* value = part.values.data() + filled;
    for (const size_t column : counter_columns) *value++ = row->Number(column);
  }
}

void AppendValues(std::span<const Part> parts, std::vector<CounterColumn>& counters) {
  std::vector<const double*> rows;
  for (const Part& part : parts) {
    for (size_t row = 0; row < part.launches.size(); ++row)
      rows.push_back(part.values.data() + row * counters.size());
  }
  const size_t tasks =
      std::min(counters.size(), rows.size() * counters.size() / kValuesPerTask + 1);
  ParallelFor(tasks, [&](size_t task) {
    std::vector<double> column(rows.size());
    for (size_t i = task * counters.size() / tasks; i < (task + 1) * counters.size() / tasks; ++i) {
      std::ranges::transform(rows, column.begin(), [i](const double* row) { return row[i]; });
      counters[i].values.insert(counters[i].values.end(), column.begin(), column.end());
    }
  });
}

}  // namespace

std::vector<WideCounter> FindWideCounters(const CsvFile& file, const CounterFilter& wanted) {
  const CsvHeader& header = file.Header();
  const LaunchColumns launches(header);
  const std::string file_name = file.Path().filename();
  const std::unordered_set<std::string_view> recorded(header.Names().begin(), header.Names().end());
  std::unordered_set<std::string> taken;
  std::vector<WideCounter> counters;
  for (size_t column = 0; column < header.Names().size(); ++column) {
    const std::string_view name = header.Names()[column];
    const std::string_view stem = WithoutJoinSuffix(name);
    const bool is_repeat = stem != name && recorded.contains(stem);
    if (is_repeat || header.Key(column).empty() || launches.Contains(column) ||
        std::ranges::find(kBookkeeping, ColumnKey(stem)) != kBookkeeping.end()) {
      continue;
    }
    std::string canonical = CanonicalCounterName(name, file_name);
    if (!canonical.empty() && wanted(canonical) && taken.insert(canonical).second) {
      counters.push_back({column, std::move(canonical)});
    }
  }
  return counters;
}

Workload ReadWideCsv(CsvFile& file, const LaunchColumns& launches,
                     const std::vector<WideCounter>& counters) {
  // Room that turns out to be spare is never touched, so it takes no memory.
  const size_t room = std::min(file.ExpectedRows() + file.ExpectedRows() / 4, kMostRowsReserved);
  RunBuilder builder(file.Path().filename(), {}, {});
  builder.ReserveRows(room);
  std::vector<CounterColumn> columns;
  std::vector<size_t> counter_columns;
  for (const WideCounter& counter : counters) {
    counter_columns.push_back(counter.column);
    columns.emplace_back(CounterColumn{counter.name}).values.reserve(room);
  }

  file.ForEachBatch<Part>(
      [&](CsvRows& rows, Part& part) { Parse(rows, launches, counter_columns, part); },
      [&](std::span<const Part> batch) {
        AppendValues(batch, columns);
        for (const Part& part : batch) {
          for (const Launch& launch : part.launches) builder.AddRow(launch);
        }
      });
  Workload workload = std::move(builder).FinishTable(std::move(columns), file.Flaws());
  file.ReportFlaws(workload.notes);
  return workload;
}

}  // namespace ridge
