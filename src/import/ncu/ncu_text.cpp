// What ncu prints without --csv: a line for each launch, and below it tables of metrics.
#include "import/ncu/ncu_text.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include <re2/re2.h>

#include "base/text.hpp"
#include "import/csv/line_reader.hpp"
#include "import/csv/numbers.hpp"
#include "import/ncu/ncu_csv.hpp"
#include "import/ncu/ncu_files.hpp"
#include "import/ncu/ncu_metrics.hpp"
#include "import/ncu/ncu_results.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

constexpr size_t kNone = std::string_view::npos;
// Something of ncu's must come this early. The program's output may then go on for kPreambleBytes.
constexpr size_t kGlanceBytes = size_t{256} << 10;
constexpr size_t kParagraphBytes = size_t{4} << 10;
constexpr std::string_view kDeviceName = "device__attribute_display_name ";

bool Has(std::string_view text, std::string_view part) { return text.find(part) != kNone; }
bool IsDigit(unsigned char c) { return std::isdigit(c); }
bool IsRule(std::string_view line) {
  return line.starts_with("-----") && line.find_first_not_of("- ") == kNone;
}

// Takes off what mpirun --tag-output, srun --label or torchrun put before each line of a rank.
std::optional<int32_t> TakeRank(std::string_view& line) {
  static const RE2 kTag(
      R"((?:\[[^\s,\]]+,(\d{1,5})\](?:\[[^\]]*\])?<std(?:out|err)>:|\[[a-z]+(\d{1,5})\]:| *(\d{1,5}):(?: |$)))");
  const size_t first = line.find_first_not_of(' ');
  if (first == kNone || (line[first] != '[' && !IsDigit(line[first]))) return std::nullopt;
  re2::StringPiece rest(line.data(), line.size());
  std::string of_mpi, of_torch, of_slurm;
  if (!RE2::Consume(&rest, kTag, &of_mpi, &of_torch, &of_slurm)) return std::nullopt;
  line.remove_prefix(line.size() - rest.size());
  return std::stoi(of_mpi + of_torch + of_slurm);
}

// The line that starts a launch, or a summary's group of launches.
struct Heading {
  std::string kernel, grid, block;
  std::string facts;  // ", Context 1, Stream 7, Device 0, CC 9.0"

  static std::optional<Heading> Parse(std::string_view line) {
    static const RE2 kHeading(
        R"((?i)(.+?)(?: (\(\d+, \d+, \d+\))x(\(\d+, \d+, \d+\)))?)"
        R"(((?:, (?:\d{4}-\S+ [\d:]+|(?:context|block size|device|invocations) [^,]+|\d+ invocations))"
        R"((?:, [^,]+)*)?))");
    const std::string lower = ToLower(line);
    if (!Has(lower, ")x(") && !Has(lower, ", context ") && !Has(lower, "invocations"))
      return std::nullopt;
    Heading heading;
    if (!RE2::FullMatch(line, kHeading, &heading.kernel, &heading.grid, &heading.block,
                        &heading.facts) ||
        (heading.grid.empty() && heading.facts.empty())) {
      return std::nullopt;
    }
    return heading;
  }
};

// The number after `name` in a list such as "Device 0, CC 9.0".
std::optional<double> Fact(std::string_view facts, std::string_view name) {
  for (std::string_view fact : Split(facts, ',')) {
    fact = Trim(fact);
    const size_t space = fact.rfind(' ');
    if (space == kNone) continue;
    const std::string_view first = fact.substr(0, space);
    const std::string_view last = fact.substr(space + 1);
    // Older summaries have "3 invocations".
    if (!EqualsIgnoringCase(first, name) && !EqualsIgnoringCase(last, name)) continue;
    const std::optional<double> value = ParseNumber(IsDigit(first[0]) ? first : last);
    if (value >= 0 && value <= INT32_MAX) return value;
  }
  return std::nullopt;
}

// Columns may be a single space apart, and the unit's may be empty, so a row is read from its end.
struct Row {
  std::string_view label, unit, value;

  static Row Parse(std::string_view line, bool is_summary) {
    static const RE2 kInstances(R"((.*? [\d.,]+) \([^a-z]*)");
    if (re2::StringPiece total; Has(line, " (") && RE2::FullMatch(line, kInstances, &total))
      line = line.substr(0, total.size());
    Row row;
    const size_t end = line.size();
    const std::string_view whole = line;
    row.value = TakeLastWord(line);
    if (is_summary) {  // The mean follows the minimum and the maximum.
      TakeLastWord(line);
      TakeLastWord(line);
    }
    // Some locales put spaces between thousands.
    while (!is_summary && !line.empty() && line.size() + 1 + row.value.size() == end &&
           std::ranges::all_of(LastWord(line), IsDigit)) {
      row.value = whole.substr(line.size() - LastWord(line).size());
      TakeLastWord(line);
    }
    if (LastWord(line) == "(!)") TakeLastWord(line);
    row.label = line;
    const std::string_view word = TakeLastWord(line);
    if (!line.empty() && (row.label.size() - line.size() - word.size() > 1 || IsUnit(word))) {
      row.label = line;
      row.unit = word;
    }
    return row;
  }

 private:
  static std::string_view LastWord(std::string_view text) {
    return text.substr(text.find_last_of(" \t") + 1);
  }
  static std::string_view TakeLastWord(std::string_view& text) {
    const std::string_view word = LastWord(text);
    text = Trim(text.substr(0, text.size() - word.size()));
    return word;
  }
  // The last word of a label has a capital or a bracket in front.
  static bool IsUnit(std::string_view word) {
    return word == "%" || std::islower(static_cast<unsigned char>(word[0])) ||
           static_cast<unsigned char>(word[0]) >= 0x80 || NcuUnitScale(word) > 1;
  }
};

// The values of a file's rows. Others tell whether "40.125" has three decimals or is 40,125.
class Values {
 public:
  Values(NcuResults& results, Damage& damage) : results_(results), damage_(damage) {}

  // `row.value` is a number in some locale, or "nan".
  void Add(NcuResult& result, const std::string& metric, const Row& row, size_t line) {
    if (const DecimalMark mark = DecimalMarkOf(row.value); mark != DecimalMark::kUnclear)
      mark_ = mark;
    Value value{&result, metric, std::string(row.value), results_.ScaleOf(metric, row.unit), line};
    if (mark_ == DecimalMark::kUnclear && !PlainNumber(row.value, mark_))
      return unclear_.push_back(std::move(value));
    Store(value);
  }

  void Finish() {
    for (const Value& value : unclear_) Store(value);
  }

 private:
  struct Value {
    NcuResult* result;
    std::string metric, text;
    double scale;
    size_t line;

    // Such a count has no decimals, so its mark separates thousands.
    [[nodiscard]] bool IsWhole() const {
      return scale == 1 && !Has(metric, ".avg") && !Has(metric, ".ratio") && !Has(metric, "pct") &&
             !Has(metric, ".per_");
    }
  };

  void Store(const Value& value) {
    std::optional<double> number;
    if (value.IsWhole()) {
      number = ParseNcuNumber(value.text);
    } else if (const std::optional<std::string> plain = PlainNumber(value.text, mark_)) {
      number = ParseNumber(*plain);
    } else {
      damage_.Add(Flaw::kUnreadableCell, value.line, value.text);
    }
    results_.AddMetric(*value.result, value.metric, number.value_or(kUnknown), value.scale);
  }

  NcuResults& results_;
  Damage& damage_;
  DecimalMark mark_ = DecimalMark::kUnclear;
  std::vector<Value> unclear_;
};

// Reads the lines of one rank, or those that have no rank's tag.
class RankReader {
 public:
  // `keep` gets each line that was of use.
  RankReader(NcuResults& results, Values& values, Damage& damage,
             std::function<void(std::string_view)> keep)
      : keep_(std::move(keep)), results_(results), values_(values), damage_(damage) {}

  void Read(std::string_view line, size_t number, bool is_open) {
    line_number_ = number;
    is_last_line_open_ = is_open;
    ReadLine(Trim(line), line.starts_with(' '));
  }

  void Finish() { EndParagraph(); }

 private:
  void ReadLine(std::string_view line, bool is_indented) {
    static const RE2 kProcess(R"(\[(\d{1,9})\] .*@.*)");
    static const RE2 kDevice(R"(device \d+(, cc [\d.]+)?)");
    if (line.empty()) return;
    const std::string lower = ToLower(line);
    if (line[0] == '[' && RE2::FullMatch(line, kProcess, &process_)) {
      EndLaunch();
      keep_(Format("[{}] program@", process_));
    } else if (line.starts_with("==")) {
      EndLaunch();
      in_nvtx_state_ = lower == "== nvtx state ==";
      if (!in_nvtx_state_) return;
      summary_ranges_.clear();
      keep_(line);
    } else if (std::optional<Heading> heading = Heading::Parse(line)) {
      EndLaunch();
      heading_ = std::move(heading);
      heading_line_ = line;
    } else if (RE2::FullMatch(lower, kDevice)) {
      EndLaunch();  // A summary per GPU.
      keep_(summary_device_ = line);
    } else if (lower.starts_with("section: ") || lower.starts_with("metric name ") ||
               IsRule(line)) {
      EndParagraph();
      if (heading_) StartLaunch();
      if (lower.starts_with("section: ")) section_ = line.substr(line.find(' ') + 1);
      if (result_) keep_(line);
    } else if (line.starts_with('<') && line.ends_with('>')) {
      ReadRange(line, is_indented);
    } else if (result_) {
      ReadContents(line);
    }
  }

  void ReadContents(std::string_view line) {
    static const RE2 kAdvice(R"((?i)(OPT|WRN|INF|ERR)  .*)");
    if (RE2::FullMatch(line, kAdvice)) {
      EndParagraph();
      advice_ = line;
    } else if (advice_.empty()) {
      AddToRow(line);
    } else if (advice_.size() < kParagraphBytes) {
      advice_.append(" ").append(line);
    }
  }

  // "<0,name>" below a launch's heading, and "<name>" above those of a summary's groups.
  void ReadRange(std::string_view line, bool is_indented) {
    static const RE2 kRange(R"(<\d+,(.*)>)");
    if (std::string name; heading_ && RE2::FullMatch(line, kRange, &name)) {
      if (ranges_.size() < limits::kNesting) ranges_.push_back(std::move(name));
    } else if (!heading_ && in_nvtx_state_) {
      if (result_) summary_ranges_.clear();
      EndLaunch();
      // Domains are not indented.
      if (!is_indented || summary_ranges_.size() == limits::kNesting) return;
      summary_ranges_.emplace_back(line.substr(1, line.size() - 2));
      keep_(Format("  {}", line));
    }
  }

  // A heading counts only once a table follows it, as the program may print something like one.
  void StartLaunch() {
    keep_(heading_line_);
    for (const std::string& range : ranges_) keep_(Format("<0,{}>", range));
    const std::string facts = heading_->facts + "," + summary_device_;
    const double block = Fact(facts, "block size").value_or(NcuExtent(heading_->block));
    const double grid = Fact(facts, "grid size").value_or(NcuExtent(heading_->grid));
    result_ = &results_.Add({.kernel = heading_->kernel,
                             .shape = {grid * block, block},
                             .id = static_cast<int64_t>(results_.All().size()),
                             .process_id = process_,
                             .stream = static_cast<int64_t>(Fact(facts, "stream").value_or(-1)),
                             .gpu_id = static_cast<int32_t>(Fact(facts, "device").value_or(0))});
    const std::optional<double> invocations = Fact(facts, "invocations");
    is_summary_ = invocations.has_value();
    result_->invocations = std::max<int64_t>(static_cast<int64_t>(invocations.value_or(1)), 1);
    result_->compute_capability = Fact(facts, "cc").value_or(kUnknown);
    result_->is_kernel = !IsNcuWholeRange(heading_->kernel);
    result_->ranges = is_summary_ ? summary_ranges_ : ranges_;
    heading_.reset();
  }

  void EndLaunch() {
    EndParagraph();
    result_ = nullptr;
    heading_.reset();
    ranges_.clear();
    section_.clear();
  }

  void EndParagraph() {
    EndRow();
    if (advice_.empty()) return;
    results_.AddMetricsInAdvice(*result_, advice_);
    if (const std::string sentence = NcuMetricsInAdvice(advice_).sentence; !sentence.empty())
      keep_("OPT   " + sentence);
    advice_.clear();
  }

  // A GPU's name may go on in the next line, and in older versions so may a metric's.
  void AddToRow(std::string_view line) {
    constexpr size_t kOldNameColumns = 70;
    if (row_.starts_with(kDeviceName) && !Has(line, "__") && row_.size() < kParagraphBytes) {
      row_.append(" ").append(line);
    } else if (row_.find(' ') == kOldNameColumns && !Has(line, " ")) {
      row_.insert(kOldNameColumns, line);
    } else {
      EndRow();
      // ncu ends every line, so the digits of one without an end may be cut off.
      if (is_last_line_open_) return damage_.Add(Flaw::kCutOffRow, line_number_);
      row_ = line;
      row_line_number_ = line_number_;
    }
  }

  void EndRow() {
    const std::string whole = std::exchange(row_, "");
    const std::string_view line = whole;
    if (line.empty()) return;
    if (line.starts_with(kDeviceName)) {
      result_->device_name = Trim(line.substr(kDeviceName.size()));
      return keep_(line);
    }
    const Row row = Row::Parse(line, is_summary_);
    const std::string metric = NcuMetricName(row.label, row.unit, section_);
    if (metric.empty() || row.value.empty()) return;
    const std::optional<double> value = ParseNcuNumber(row.value);
    if (!value && IsDigit(row.value[0]) && Has(metric, "."))
      damage_.Add(Flaw::kUnreadableCell, row_line_number_, row.value);
    if (!value && !EqualsIgnoringCase(row.value, "nan")) return;
    values_.Add(*result_, metric, row, row_line_number_);
    keep_(line);
  }

  std::function<void(std::string_view)> keep_;
  NcuResults& results_;
  Values& values_;
  Damage& damage_;
  size_t line_number_ = 0;
  bool is_last_line_open_ = false;

  int64_t process_ = 0;
  std::string summary_device_;
  std::vector<std::string> summary_ranges_;
  bool in_nvtx_state_ = false;

  std::optional<Heading> heading_;  // Until its first table.
  std::string heading_line_;
  std::vector<std::string> ranges_;
  NcuResult* result_ = nullptr;  // From then on.
  bool is_summary_ = false;
  std::string section_;
  std::string row_;
  size_t row_line_number_ = 0;
  std::string advice_;  // The paragraph of one of ncu's rules, so far.
};

// Ranks print at once, so their lines are mixed.
class TextReader {
 public:
  // `keep` gets each line that was of use.
  TextReader(const fs::path& path, const std::function<void(std::string_view)>& keep)
      : results_(path.string()) {
    Values values(results_, damage_);
    std::map<std::optional<int32_t>, RankReader> readers;
    LineReader lines(path);
    for (LineBlock block; lines.Next(block);) {
      for (size_t i = 0; i < block.lines.size(); ++i) {
        std::string_view line = block.lines[i];
        const std::optional<int32_t> rank = TakeRank(line);
        const auto keep_tagged = [&keep, rank](std::string_view kept) {
          rank ? keep(Format("{}: {}", *rank, kept)) : keep(kept);
        };
        readers.try_emplace(rank, results_, values, damage_, keep_tagged)
            .first->second.Read(line, block.first_line_number + i,
                                block.last_line_open && i + 1 == block.lines.size());
      }
    }
    for (auto& [rank, reader] : readers) reader.Finish();
    values.Finish();
    if (lines.File().CutOff()) damage_.Add(Flaw::kCutOffFile);
  }

  [[nodiscard]] Workload ToWorkload(const fs::path& path, const ImportOptions& options) const {
    std::vector<Note> notes;
    damage_.Report(path.filename().string(), notes);
    return results_.ToWorkload(path.filename(), options, std::move(notes));
  }

 private:
  NcuResults results_;
  Damage damage_;
};

enum class Printed : uint8_t { kOther, kTables, kTablesWithoutLaunch, kCsv, kOnlyMessages };

Printed WhatIsPrinted(const fs::path& path) {
  const std::string start = ToLower(ReadFirstBytes(path, kGlanceBytes));
  const std::string_view first_line =
      std::string_view(start).substr(0, start.find_first_of("\r\n"));
  if (Has(first_line, std::string_view("\0", 1)) || first_line.size() == kGlanceBytes ||
      !(Has(start, "==prof==") || Has(start, ", context ") || Has(start, "section: ") ||
        Has(start, "metric name  "))) {
    return Printed::kOther;
  }
  Printed printed = Printed::kOther;
  bool has_heading = false;
  size_t bytes = 0;
  LineReader lines(path);
  for (LineBlock block; bytes < limits::kPreambleBytes && lines.Next(block);) {
    for (std::string_view raw : block.lines) {
      bytes += raw.size() + 1;
      const bool is_tagged = TakeRank(raw).has_value();
      const std::string line = ToLower(Trim(raw));
      if (!is_tagged &&
          (line.starts_with(R"("id","process id",)") || line.starts_with(R"("process id",")")))
        return Printed::kCsv;
      if (has_heading && (line.starts_with("section: ") || IsRule(line))) return Printed::kTables;
      has_heading = has_heading || Heading::Parse(line);
      if (line.starts_with("section: gpu speed of light")) printed = Printed::kTablesWithoutLaunch;
      if (line.starts_with("==prof== ") && printed == Printed::kOther)
        printed = Printed::kOnlyMessages;
      // The header of a resaved CSV file.
      if (Has(line, "kernel name") && (Has(line, "metric name") || Has(line, "__")))
        return Printed::kOther;
    }
  }
  return printed;
}

}  // namespace

bool IsNcuText(const fs::path& path) { return WhatIsPrinted(path) == Printed::kTables; }

void ForEachNcuTextLine(const fs::path& path, const std::function<void(std::string_view)>& visit) {
  const TextReader reader(path, visit);
}

std::optional<Recording> NcuTextRecording(const fs::path& path) {
  switch (WhatIsPrinted(path)) {
    case Printed::kTables:
      return Recording{path, [=](const ImportOptions& options) {
                         return TextReader(path, [](std::string_view) {}).ToWorkload(path, options);
                       }};
    case Printed::kCsv:
      return Recording{path, std::bind_front(ReadNcuCsv, path)};
    case Printed::kTablesWithoutLaunch:
      throw Error(
          "{} has ncu's tables without the lines that name their kernels; give all of its output",
          path.string());
    case Printed::kOnlyMessages:
      throw Error(
          "{} has ncu's messages but none of its results. If ncu ran with -o, give the .ncu-rep "
          "file that it wrote",
          path.string());
    default:
      return std::nullopt;
  }
}

}  // namespace ridge
