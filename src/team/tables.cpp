#include "team/tables.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "import/amd/long_csv.hpp"
#include "import/csv/csv_file.hpp"
#include "import/recording.hpp"
#include "select/kernel_name.hpp"
#include "select/kernel_symbol.hpp"
#include "view/export/compute_folder.hpp"

namespace ridge::team {
namespace fs = std::filesystem;
namespace {

using mongo::Document;

constexpr std::string_view kIndexField = "index";
constexpr std::string_view kFullNameField = "Full_Kernel_Name";

// A document may have 16 MiB. The names of the most columns that a file can have take half of that,
// so a row's text is cut off at this size. The raw file keeps all of it.
constexpr size_t kRowTextBytes = size_t{6} << 20;

// A table's header is the first line that has a column of a profiler's, or else the first line.
std::optional<CsvFile> OpenTable(const LocalFile& file) {
  const bool free_form = CsvStem(file.name) == "sysinfo";
  const std::vector<std::string_view> known = {"Kernel_Name", "gpu_arch", "gpu_soc", "device"};
  for (const std::vector<std::string_view>& anchors : {known, {}}) {
    try {
      return CsvFile(file.path, {.anchors = anchors, .free_form = free_form});
    } catch (const NoTableError&) {
      continue;
    }
  }
  return std::nullopt;
}

class RowEncoder {
 public:
  RowEncoder(const CsvHeader& header, const TableOptions& options)
      : fields_(FieldNames(header.Names(), std::array{kIndexField, kFullNameField})),
        name_column_(header.Find({"kernelname"})),
        name_depth_(options.kernel_name_depth) {}

  // An empty cell has no field, which MongoDB's averages skip; the old tool's NaN spoilt them.
  Document Encode(const CsvRow& row) {
    Document document;
    document.Integer(kIndexField, rows_++);
    text_left_ = kRowTextBytes;
    for (size_t column = 0; column < fields_.size(); ++column) {
      const std::string& field = fields_[column];
      if (column == name_column_) {
        AddKernelName(document, row.Text(column));
      } else if (const int64_t count = ParseDigits(row.Raw(column)); count >= 0) {
        document.Integer(field, count);
      } else if (row.Bare(column).empty()) {
        continue;
      } else if (const std::optional<int64_t> integer = ParseInteger(row.Bare(column))) {
        document.Integer(field, *integer);
      } else if (const std::optional<double> real = row.NumberIfAny(column)) {
        document.Real(field, *real);
      } else {
        AddText(document, field, row.Text(column));
      }
    }
    return document;
  }

 private:
  void AddText(Document& document, std::string_view field, std::string_view text) {
    text = text.substr(0, text_left_);
    text_left_ -= text.size();
    document.Text(field, text);
  }

  void AddKernelName(Document& document, const std::string& name) {
    if (!name_depth_) return AddText(document, fields_[name_column_], name);
    const auto [known, is_new] = short_names_.try_emplace(name);
    if (is_new) known->second = KernelNameToDepth(KernelNameFromSymbol(name), *name_depth_);
    AddText(document, fields_[name_column_], known->second);
    AddText(document, kFullNameField, name);
  }

  std::vector<std::string> fields_;
  size_t name_column_;
  std::optional<int> name_depth_;
  std::map<std::string, std::string> short_names_;
  int64_t rows_ = 0;
  size_t text_left_ = 0;
};

}  // namespace

std::vector<LocalFile> RecordedTables(std::span<const LocalFile> files) {
  std::vector<LocalFile> tables;
  std::map<std::string, LocalFile> by_stem;  // A file may be there both plain and gzipped.
  for (const LocalFile& file : files) {
    const std::string stem = CsvStem(file.name);
    if (stem.empty() || file.name.find('/') != std::string::npos) continue;
    // A pmc_perf.csv beside these was made by `analyze`, with guesses in place of gaps.
    if (stem.starts_with("results_")) return {};
    if (by_stem.emplace(stem, file).second) tables.push_back(file);
  }
  if (!by_stem.contains("sysinfo") || !by_stem.contains("pmc_perf")) return {};
  const std::optional<CsvFile> counters = OpenTable(by_stem["pmc_perf"]);
  if (!counters || IsLongForm(counters->Header())) return {};
  return tables;
}

std::vector<LocalFile> DerivedTables(const Workload& workload, const fs::path& folder) {
  if (workload.dispatches.empty()) return {};
  WriteComputeFolder(workload, folder);
  std::vector<LocalFile> tables;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (!CsvStem(file).empty()) tables.push_back({file.filename(), file});
  }
  std::ranges::sort(tables, {}, &LocalFile::name);
  return tables;
}

void UploadTable(Generation& generation, const LocalFile& file, const TableOptions& options,
                 const Progress& progress) {
  std::optional<CsvFile> csv = OpenTable(file);
  if (!csv) return;
  const std::string table = TableName(file.name);
  const bool adds_bandwidth =
      table == "sysinfo" && options.memory_bandwidth && !csv->Header().Has("hbmbw");
  RowEncoder encoder(csv->Header(), options);
  generation.Fill(generation.StageTable(table), "", [&](const auto& add) {
    csv->ForEachRow([&](const CsvRow& row) {
      Document document = encoder.Encode(row);
      if (adds_bandwidth) document.Real("hbm_bw", *options.memory_bandwidth);
      add(document);
      progress(row.Raw(row.Size() - 1).end() - row.Raw(0).begin());
    });
  });
}

}  // namespace ridge::team
