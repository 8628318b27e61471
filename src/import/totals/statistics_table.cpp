#include "import/totals/statistics_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>

#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/csv/csv_file.hpp"
#include "import/totals/totals_builder.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;

// How far into a file its tables are looked for. docs/totals.md states the same figure.
constexpr size_t kGlanceBytes = size_t{1} << 20;

constexpr auto kAnchors = std::to_array<std::string_view>(
    {"Instances", "Calls", "Num Calls", "Count", "Operations", "Kern Inst", "CorrID", "NameTree"});

struct Table {
  CsvHeader header;
  LineBlock rows;  // They point into the file's blocks.
};

// Without -o, nsys stats prints its reports one after another, with remarks between them.
class Tables {
 public:
  Tables(const fs::path& path, size_t most_bytes) {
    LineReader reader(path);
    for (size_t bytes = 0; bytes <= most_bytes && reader.Next(blocks_.emplace_back());) {
      for (const std::string_view line : blocks_.back().lines) bytes += line.size() + 1;
      CheckTotalsSize(path, bytes);
      Add(blocks_.back());
    }
    is_cut_off_ = reader.File().CutOff();
  }

  [[nodiscard]] const std::vector<Table>& All() const { return tables_; }
  [[nodiscard]] bool IsCutOff() const { return is_cut_off_; }

 private:
  void Add(const LineBlock& block) {
    static const RE2 kRemark(R"((?i)^"?\s*(?:\*\*|(?:processing|generating|skipped|notice)\b))",
                             RE2::Latin1);
    static const RE2 kHeading(R"((?i)^[^<]{0,200}(?:time ?\(|duration|total ?\(|avg \())",
                              RE2::Latin1);
    constexpr size_t kMostTables = 256;
    for (size_t i = 0; i < block.lines.size(); ++i) {
      const std::string_view line = block.lines[i];
      std::optional<CsvHeader> header;
      if (RE2::PartialMatch(line, kHeading))
        header = CsvHeader::Parse(line, std::span(block.lines).subspan(i + 1), kAnchors);
      if (header && tables_.size() == kMostTables) return;
      if (header) {
        tables_.push_back({std::move(*header), LineBlock()});
        tables_.back().rows.first_line_number = block.first_line_number + i + 1;
      } else if (!tables_.empty()) {
        // A blank line in its place keeps the numbers of the others.
        LineBlock& rows = tables_.back().rows;
        rows.lines.push_back(RE2::PartialMatch(line, kRemark) ? line.substr(0, 0) : line);
        rows.last_line_open = block.last_line_open && i + 1 == block.lines.size();
      }
    }
  }

  std::deque<LineBlock> blocks_;
  std::vector<Table> tables_;
  bool is_cut_off_ = false;
};

// nsys puts the unit of --timeunit in each heading.
struct TimeColumn {
  TimeColumn(const CsvHeader& header, std::initializer_list<std::string_view> stems) {
    constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({{"ns", 1},
                                                                                {"nsec", 1},
                                                                                {"us", 1e3},
                                                                                {"usec", 1e3},
                                                                                {"ms", 1e6},
                                                                                {"msec", 1e6},
                                                                                {"s", 1e9},
                                                                                {"sec", 1e9},
                                                                                {"", 1}});
    for (const std::string_view stem : stems) {
      for (const auto& [unit, ns] : kUnits) {
        // "Time (%)" has the key "time", and "Total Time (µs)" that of one in seconds.
        column = header.Find({std::string(stem).append(unit)});
        if (column == kNoColumn || header.Names()[column].find('%') != std::string::npos) continue;
        const auto is_ascii = [](unsigned char c) { return c < 0x80; };
        unit_ns = unit == "s" && !std::ranges::all_of(header.Names()[column], is_ascii) ? 1e3 : ns;
        return;
      }
    }
    column = kNoColumn;
  }

  [[nodiscard]] double In(const CsvRow& row) const { return row.Number(column) * unit_ns; }

  size_t column = kNoColumn;
  double unit_ns = 1;
};

TimeColumn TotalOf(const CsvHeader& header) {
  return {header, {"totaltime", "totalduration", "duration", "time"}};
}

bool IsOfRocm(const CsvHeader& header) {
  return header.Has("name") && header.Has("calls") &&
         header.Find({"totaldurationns", "durationnsec"}) != kNoColumn;
}

// All of ROCm's tables have the same columns. Their rows tell them apart, and where those may be
// called anything, the names that the tools give their files.
bool HasRocmsKernels(const fs::path& path, const Table& table) {
  static const RE2 kFileOfRanges(
      R"((?:marker_api|\.roctx)_stats\.csv|(?:markers?|regions?|samples)_summary\.csv)");
  static const RE2 kOtherFile(
      R"((?:(?:hip|hsa|rccl|roc[a-z]+)_api|\.hip|\.hsa|\.copy|memory_(?:copy|allocation)|domain)"
      R"(|scratch_memory)_stats\.csv|(?:api|copy|copies|domain|allocations?|memory|rccl)_summary\.csv)");
  static const RE2 kSignature(R"(\w.*(?:\(.*\)|\.kd\]?))");
  static const RE2 kOtherRow(
      R"((?i)(?:__)?hip[a-z0-9]+(?:_v\d)?|hsa_\w+|memory_(?:copy|allocation)\w*|kernel_dispatch)"
      R"(|\w+_api|scratch_memory\w*|copy(?:host|device)to(?:host|device)|async-copy|fillbuffer)");
  const std::string name = ToLower(path.filename().string());
  if (name.find("kernel_stats.") != std::string::npos) return true;
  if (RE2::PartialMatch(name, kFileOfRanges)) return false;
  const bool is_named_otherwise = RE2::PartialMatch(name, kOtherFile);
  Damage ignored;
  CsvRows rows(table.rows, table.header, false, ignored);
  const size_t column = table.header.Find({"name"});
  bool has_others = false;
  while (const CsvRow* row = rows.Next()) {
    const std::string_view cell = row->Bare(column);
    if (is_named_otherwise ? RE2::FullMatch(cell, kSignature) : !RE2::FullMatch(cell, kOtherRow))
      return true;
    has_others = true;
  }
  return !has_others && !is_named_otherwise;
}

const Table* KernelTable(const fs::path& path, const Tables& tables) {
  const auto found = std::ranges::find_if(tables.All(), [&](const Table& table) {
    const CsvHeader& header = table.header;
    if (IsOfRocm(header)) return HasRocmsKernels(path, table);
    return header.Has("instances") && TotalOf(header).column != kNoColumn &&
           (header.Has("name") || header.Has("category")) &&
           header.Find({"name", "operation"}) != kNoColumn &&
           header.Find({"range", "source"}) == kNoColumn;
  });
  return found == tables.All().end() ? nullptr : &*found;
}

// This is asked of every file, so it first looks at a few bytes.
std::optional<Tables> Glance(const fs::path& path) {
  static const RE2 kSign(
      R"((?i)time ?\((?:%|ns)\)|totalduration|(?:duration|avg) \(n|total \(mb\)|processing \[)",
      RE2::Latin1);
  static const RE2 kNoText(R"(^(?:\xEF\xBB\xBF)?\s*(?:\{\s*["}]|\[\s*[[{"\]])|\x00)", RE2::Latin1);
  const std::string head = ReadFirstBytes(path, size_t{16} << 10);
  if (RE2::PartialMatch(head, kNoText) || !RE2::PartialMatch(head, kSign)) return std::nullopt;
  return std::optional<Tables>(std::in_place, path, kGlanceBytes);
}

std::string_view SubjectOfNsysTable(const CsvHeader& header) {
  if (header.Has("grdx")) return "a list of GPU work (cuda_gpu_trace)";
  if (header.Has("apiname")) return "launch and queue times (cuda_kern_exec_sum)";
  if (header.Has("kerninst")) return "kernels by NVTX range (nvtx_kern_sum)";
  if (header.Find({"range", "nametree"}) != kNoColumn) return "NVTX ranges";
  if (header.Has("operation")) return "copies and fills";
  return header.Find({"numcalls", "corrid"}) == kNoColumn ? "other events" : "the host's calls";
}

}  // namespace

bool HasKernelStatistics(const fs::path& path) {
  const std::optional<Tables> tables = Glance(path);
  return tables && KernelTable(path, *tables);
}

Workload ReadKernelStatistics(const fs::path& path) {
  const Tables tables(path, kTotalsFileBytes);
  const Table* table = KernelTable(path, tables);
  if (!table) throw Error("{} changed while it was read", path.string());
  const CsvHeader& header = table->header;
  const size_t name = header.Find({"name", "operation"});
  const size_t count = header.Find({"instances", "calls"});
  const size_t category = header.Find({"category"});
  const size_t share = header.Find({"time", "percentage", "percentinc"});
  const TimeColumn total = TotalOf(header), median(header, {"med", "median"}),
                   least(header, {"min", "minimum"}), most(header, {"max", "maximum"});

  TotalsBuilder builder;
  Damage damage;
  std::set<std::string> seen;
  double percent = 0;
  CsvRows rows(table->rows, header, false, damage);
  while (const CsvRow* row = rows.Next()) {
    std::string cells;
    for (size_t i = 0; i < row->Size(); ++i) cells.append(row->Bare(i)) += '\n';
    // A spreadsheet's row of sums has no name, or is called so.
    const std::string kernel = row->Text(name);
    if (kernel.empty() || EqualsIgnoringCase(kernel, "total")) {
      row->Flag(Flaw::kMalformedRow);
      continue;
    }
    // nsys rounds a share to a tenth.
    percent += row->NumberIfAny(share).value_or(kUnknown) + 0.05;
    if (category != kNoColumn && ToLower(row->Bare(category)).find("kernel") == std::string::npos)
      continue;
    if (!seen.insert(std::move(cells)).second) {
      row->Flag(Flaw::kDuplicateRow);
    } else if (row->IsDoubtful(name) && !kernel.ends_with(')')) {
      row->Flag(Flaw::kCutOffRow);
    } else if (!builder.Add({kernel, row->Number(count), total.In(*row), median.In(*row),
                             least.In(*row), most.In(*row)})) {
      row->Flag(Flaw::kMalformedRow);
    }
  }

  Workload& workload = builder.GetWorkload();
  if (workload.dispatches.empty())
    throw Error("{} is a table of kernels' totals with no kernel in it", path.string());
  if (tables.IsCutOff()) damage.Add(Flaw::kCutOffFile);
  damage.Report(path.filename().string(), workload.notes);
  if (percent < 98) {
    workload.notes.push_back(
        {"partial_recording",
         Format("By the file's own percentages, its rows have only about {:.0f}% of the time.",
                percent)});
  }
  workload.devices.push_back(Device::Through(IsOfRocm(header) ? GpuApi::kRocm : GpuApi::kCuda));
  return std::move(builder).Finish(IsOfRocm(header)
                                       ? "The kernel trace of the same run has its launches"
                                       : "The .sqlite or .nsys-rep that it is from has them");
}

std::optional<std::string> WhichOtherStatistics(const fs::path& path) {
  const std::optional<Tables> tables = Glance(path);
  if (!tables || tables->All().empty()) return std::nullopt;
  const CsvHeader& header = tables->All()[0].header;
  if (IsOfRocm(header)) {
    return Format(
        "{} is a table of statistics by rocprofv3 or rocprof on calls, copies or ranges, and has "
        "no "
        "kernels; give the run's folder, or its *_kernel_stats.csv or *.stats.csv",
        path.string());
  }
  const bool is_of_nsys = header.Find({"time", "totalmb", "corrid", "kerninst", "apiname",
                                       "nametree", "range"}) != kNoColumn;
  // nvprof's table has "Type".
  if (!is_of_nsys || header.Has("type")) return std::nullopt;
  return Format(
      "{} is a table by nsys stats of {}; give the .sqlite or .nsys-rep that it is from, or the "
      "table of --report cuda_gpu_kern_sum",
      path.string(), SubjectOfNsysTable(header));
}

}  // namespace ridge
