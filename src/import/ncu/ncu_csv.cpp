#include "import/ncu/ncu_csv.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/text.hpp"
#include "import/csv/csv_file.hpp"
#include "import/ncu/ncu_metrics.hpp"
#include "import/ncu/ncu_results.hpp"

namespace ridge {
namespace {

// A column of NVTX ranges. Its heading lists the fields of a range, of which the name is one.
struct RangeColumn {
  size_t column;
  size_t fields_before_name;

  // A cell has each range in quotes. A name may have colons of its own.
  void AddNames(const CsvRow& row, std::vector<std::string>& names) const {
    static const RE2 kRange(R"re("(.*?)"(?:\s+|$))re");
    static const RE2 kAttributes(
        R"((?i)(.*?):(?:none:none|(?:u?int\d+|float|double):[^:]*|json.*?))"
        R"(:(?:none:none|a?rgb:0x\w+)(?::.*)?)");
    const std::string cell = row.Text(column);
    re2::StringPiece rest(cell);
    for (std::string range; RE2::FindAndConsume(&rest, kRange, &range);) {
      for (size_t i = 0; i < fields_before_name; ++i) range.erase(0, range.find(':') + 1);
      std::string name;
      names.push_back(RE2::FullMatch(range, kAttributes, &name) ? name : range);
    }
  }
};

// Ranges that start and end come first: they mostly enclose those that are pushed.
std::vector<RangeColumn> FindRangeColumns(const CsvHeader& header) {
  std::vector<RangeColumn> columns;
  for (size_t i = 0; i < header.Names().size(); ++i) {
    const std::string name = ToLower(header.Names()[i]);
    const size_t at = name.find("range:pl_type");
    if (at == std::string::npos) continue;
    const auto before = static_cast<size_t>(std::ranges::count(name.substr(0, at), ':'));
    const bool is_pushed = name.find("push/pop") != std::string::npos;
    columns.insert(is_pushed ? columns.end() : columns.begin(), {i, before});
  }
  return columns;
}

class PageReader {
 public:
  PageReader(CsvFile& file, NcuResults& results) : file_(file), results_(results) {}

  void Read() {
    if (id_ == kNoColumn && invocations_ == kNoColumn) {
      throw Error(
          "{} has neither the column ID, nor Invocations as with --print-summary; export it from "
          "ncu again",
          file_.Path().string());
    }
    if (file_.Header().Has("metricname")) return ReadDetailsPage();
    ReadRawPage();
  }

 private:
  [[nodiscard]] size_t Column(std::string_view key) const { return file_.Header().Find({key}); }

  // A summary has no ids. Its groups differ in the columns that describe a launch.
  std::optional<int64_t> IdOf(const CsvRow& row) {
    if (id_ != kNoColumn) return row.Integer(id_);
    if (!(row.Integer(invocations_) > 0)) return std::nullopt;
    std::vector<std::string> group;
    for (const size_t column : {process_, kernel_, block_, grid_, device_})
      group.emplace_back(row.Bare(column));
    for (const RangeColumn& ranges : ranges_) group.emplace_back(row.Bare(ranges.column));
    return groups_.try_emplace(std::move(group), groups_.size()).first->second;
  }

  NcuResult* ResultOf(const CsvRow& row) {
    const std::optional<int64_t> id = IdOf(row);
    if (!id || row.Bare(kernel_).empty()) {
      // ncu's own messages may come between rows or after them.
      if (!row.Raw(0).starts_with("==")) row.Flag(Flaw::kMalformedRow);
      return nullptr;
    }
    NcuResult& result = results_.Add({.id = *id, .process_id = row.Integer(process_).value_or(0)});
    if (!(result.compute_capability > 0))
      result.compute_capability = row.NumberIfAny(capability_).value_or(kUnknown);
    Launch& launch = result.launch;
    if (!launch.kernel.empty()) return &result;

    const std::optional<int64_t> gpu = row.Integer(device_);
    const double block_size = NcuExtent(row.Bare(block_));
    launch.kernel = row.Text(kernel_);
    launch.shape = {NcuExtent(row.Bare(grid_)) * block_size, block_size};
    launch.stream = row.Integer(stream_).value_or(-1);
    launch.gpu_id = static_cast<int32_t>(gpu.value_or(0));
    if (!gpu) result.device_name = row.Text(device_);
    result.is_kernel = !IsNcuWholeRange(launch.kernel);
    result.invocations = std::max<int64_t>(row.Integer(invocations_).value_or(1), 1);
    for (const RangeColumn& ranges : ranges_) ranges.AddNames(row, result.ranges);
    return &result;
  }

  void AddCell(NcuResult& result, const std::string& name, double scale, const CsvRow& row,
               size_t column) {
    const std::string_view cell = row.Bare(column);
    if (name == "device__attribute_display_name") result.device_name = row.Text(column);
    // With --print-metric-instances, those follow the total in brackets.
    const std::string_view total = cell.substr(0, cell.find(" ("));
    const bool is_absent = EqualsIgnoringCase(total, "n/a") || total == "no data" ||
                           total.ends_with("nan") || total.starts_with("(!)");
    // Counters have a suffix such as ".sum". Other metrics are settings, and many of those are
    // text.
    const bool is_counter =
        name.find('.') != std::string::npos && cell.find("__") == std::string_view::npos;
    std::optional<double> value = total == cell ? row.NumberIfAny(column) : ParseNcuNumber(total);
    if (!value && !is_counter) return;
    if (total == cell && !is_absent) value = row.Number(column);
    results_.AddMetric(result, name, value.value_or(kUnknown), scale);
  }

  void ReadDetailsPage() {
    const size_t section = Column("sectionname");
    const size_t name = Column("metricname");
    const size_t unit = Column("metricunit");
    const size_t value = file_.Header().Find({"metricvalue", "average"});
    const size_t advice = Column("ruledescription");
    if (unit == kNoColumn || value == kNoColumn)
      throw Error("{} lacks the column Metric Unit or Metric Value", file_.Path().string());
    file_.ForEachRow([&](const CsvRow& row) {
      if (row.Size() <= value && IdOf(row)) return row.Flag(Flaw::kMalformedRow);
      NcuResult* result = ResultOf(row);
      if (!result) return;
      if (row.Bare(name).empty()) return results_.AddMetricsInAdvice(*result, row.Bare(advice));
      const std::string metric = NcuMetricName(row.Bare(name), row.Bare(unit), row.Bare(section));
      if (!metric.empty())
        AddCell(*result, metric, results_.ScaleOf(metric, row.Bare(unit)), row, value);
    });
  }

  // The row below the header holds the units.
  void ReadRawPage() {
    std::vector<std::string> metrics;
    for (const std::string& name : file_.Header().Names())
      metrics.push_back(name.find('_') == std::string::npos ? "" : NcuMetricName(name, ""));
    std::vector<double> scales;
    file_.ForEachRow([&](const CsvRow& row) {
      if (row.Bare(id_).empty()) {
        scales.clear();
        for (size_t i = 0; i < metrics.size(); ++i)
          scales.push_back(results_.ScaleOf(metrics[i], row.Bare(i)));
        return;
      }
      if (row.Size() < metrics.size() && row.Integer(id_)) return row.Flag(Flaw::kMalformedRow);
      NcuResult* result = ResultOf(row);
      if (!result) return;
      if (scales.empty())
        throw Error("{} lacks the row of units below its header; export it from ncu again",
                    file_.Path().string());
      if (!result->metrics.empty()) return row.Flag(Flaw::kDuplicateRow);
      for (size_t i = 0; i < metrics.size(); ++i) {
        if (!metrics[i].empty()) AddCell(*result, metrics[i], scales[i], row, i);
      }
    });
  }

  CsvFile& file_;
  NcuResults& results_;
  size_t id_ = Column("id");
  size_t process_ = Column("processid");
  size_t kernel_ = Column("kernelname");
  size_t block_ = Column("blocksize");
  size_t grid_ = Column("gridsize");
  size_t device_ = Column("device");
  size_t stream_ = Column("stream");
  size_t capability_ = Column("cc");
  size_t invocations_ = Column("invocations");
  std::vector<RangeColumn> ranges_ = FindRangeColumns(file_.Header());
  std::map<std::vector<std::string>, int64_t> groups_;
};

}  // namespace

NcuResults::NcuResults(CsvFile& file) : source_(file.Path().string()) {
  PageReader(file, *this).Read();
}

bool IsNcuCsv(const CsvHeader& header) {
  const auto is_metric = [](const std::string& name) {
    return name.find("__") != std::string::npos;
  };
  return header.Has("metricname") ||
         (header.Has("id") && std::ranges::any_of(header.Names(), is_metric));
}

Workload ReadNcuCsv(const std::filesystem::path& path, const ImportOptions& options) {
  CsvFile file(path, {.free_form = true});
  const NcuResults results(file);
  std::vector<Note> notes;
  file.ReportFlaws(notes);
  return results.ToWorkload(path.filename(), options, std::move(notes));
}

}  // namespace ridge
