#include "import/amd/long_csv.hpp"

#include <algorithm>
#include <optional>

#include "import/amd/counter_names.hpp"
#include "import/amd/launch_columns.hpp"

namespace ridge {
namespace {

// The rows of one block of the file.
struct Part {
  struct Reading {
    size_t launch;
    std::string_view counter;  // In the block.
    double value;
    size_t line_number;
  };

  std::vector<Launch> launches;
  std::vector<Reading> readings;
};

class LongParser {
 public:
  explicit LongParser(const CsvFile& file)
      : launches_(FindLaunchColumns(file)),
        name_(file.Header().Find({"countername"})),
        value_(file.Header().Find({"countervalue"})) {}

  void Parse(CsvRows& rows, Part& part) const {
    part.launches.clear();
    part.readings.clear();
    std::optional<Surroundings> previous;
    while (const CsvRow* row = rows.Next()) {
      if (row->Bare(name_).empty() || row->IsDoubtful(name_)) {
        row->Flag(Flaw::kMalformedRow);
        continue;
      }
      // Most rows repeat the launch of the row above, which need not be parsed again.
      if (const Surroundings around = SurroundingsOf(*row); around != previous) {
        Launch launch;
        if (!launches_.Read(*row, launch)) continue;
        part.launches.push_back(std::move(launch));
        previous = around;
      }
      part.readings.push_back(
          {part.launches.size() - 1, row->Bare(name_), row->Number(value_), row->LineNumber()});
    }
  }

 private:
  // A row's text before, between and after its counter's name and value.
  using Surroundings = std::array<std::string_view, 3>;

  [[nodiscard]] Surroundings SurroundingsOf(const CsvRow& row) const {
    const std::string_view first = row.Raw(std::min(name_, value_));
    const std::string_view second = row.Raw(std::max(name_, value_));
    return {{{row.Raw(0).begin(), first.begin()},
             {first.end(), second.begin()},
             {second.end(), row.Raw(row.Size() - 1).end()}}};
  }

  LaunchColumns launches_;
  size_t name_;
  size_t value_;
};

void Collect(const Part& part, RunBuilder& builder, Damage& damage) {
  std::vector<DispatchIndex> launches;
  launches.reserve(part.launches.size());
  for (const Launch& launch : part.launches) launches.push_back(builder.Add(launch));
  for (const Part::Reading& reading : part.readings) {
    if (!builder.SetValue(launches[reading.launch], builder.Counter(reading.counter),
                          reading.value)) {
      damage.Add(Flaw::kDuplicateRow, reading.line_number);
    }
  }
}

}  // namespace

bool IsLongForm(const CsvHeader& header) {
  return header.Has("countername") && header.Has("countervalue");
}

void ReadLongCsv(CsvFile& file, RunBuilder& builder) {
  if (!IsLongForm(file.Header()))
    throw NoTableError("{} lacks the column Counter_Name or Counter_Value", file.Path().string());
  const LongParser parser(file);
  file.ForEachBatch<Part>(std::bind_front(&LongParser::Parse, &parser),
                          [&](std::span<const Part> batch) {
                            for (const Part& part : batch) Collect(part, builder, file.Flaws());
                          });
}

RunBuilder AmdRunBuilder(const std::string& name, const CounterFilter& wanted,
                         const EventTarget& events) {
  return {name, wanted,
          [name](std::string_view recorded) { return CanonicalCounterName(recorded, name); },
          events};
}

}  // namespace ridge
