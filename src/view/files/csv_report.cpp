#include <algorithm>
#include <cctype>
#include <concepts>
#include <map>

#include "base/csv_writer.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "tables/relations.hpp"
#include "tables/wording/estimate_text.hpp"
#include "view/files/report_files.hpp"

namespace ridge {
namespace {

// For the values of relations and of cells.
struct ValueWriter {
  CsvWriter& csv;

  void operator()(std::monostate) const { csv.Text(""); }
  void operator()(std::string_view text) const { csv.Text(text); }
  void operator()(Missing reason) const { csv.Text(Name(reason)); }
  void operator()(double number) const { csv.Number(number); }
  void operator()(std::integral auto number) const { csv.Integer(number); }
};

void WriteTable(const Table& table, const std::filesystem::path& path) {
  CsvWriter csv(path);
  for (const std::string& heading : table.headings) csv.Text(heading);
  csv.EndRow();
  for (Row row : table.rows) {
    row.resize(table.headings.size());
    for (const Cell& cell : row) std::visit(ValueWriter{csv}, cell.value);
    csv.EndRow();
  }
  csv.Close();
}

void WriteRelation(const tables::Relation& relation, const Report& report,
                   const std::filesystem::path& folder) {
  CsvWriter csv(folder / Format("{}.csv", relation.Name()));
  for (const tables::Column& column : relation.Columns()) csv.Text(column.name);
  csv.EndRow();
  const std::function write = [&](const tables::Value& value) {
    std::visit(ValueWriter{csv}, value);
  };
  relation.ForEachRow({report, nullptr}, [&](const tables::Scope& row) {
    for (const tables::Column& column : relation.Columns()) column.Read(row, write);
    csv.EndRow();
  });
  csv.Close();
}

// "2.1_System_Speed-of-Light", as rocprof-compute names them. Titles can come from users.
std::string FileStem(const Table& table) {
  constexpr size_t kLongestTitle = 100;
  std::string title = table.title.substr(0, kLongestTitle);
  std::ranges::replace_if(
      title, [](unsigned char c) { return !std::isalnum(c) && c != '-' && c != '(' && c != ')'; },
      '_');
  return Format("{}_{}", table.id, title);
}

}  // namespace

bool IsCsvReport(const std::filesystem::path& folder) {
  const auto is_table = [](const std::filesystem::directory_entry& entry) {
    return entry.is_regular_file() && entry.path().extension() == ".csv";
  };
  const std::filesystem::path metadata = folder / "metadata.csv";
  return exists(metadata) && ReadSmallFile(metadata).starts_with("schema_version,") &&
         std::ranges::all_of(std::filesystem::directory_iterator(folder), is_table);
}

void WriteCsvReport(const Report& report, const std::vector<Table>& text_tables,
                    const std::filesystem::path& folder) {
  std::filesystem::create_directory(folder);
  for (const tables::Relation& relation : tables::ReportRelations()) {
    WriteRelation(relation, report, folder);
  }

  std::map<std::string, int> copies;
  for (const Table& table : text_tables) {
    std::string stem = FileStem(table);
    if (const int copy = ++copies[stem]; copy > 1) stem += Format("_{}", copy);
    const bool has_estimates = std::ranges::any_of(
        table.rows, [](const Row& row) { return std::ranges::any_of(row, &Cell::is_estimate); });
    WriteTable(has_estimates ? WithEstimateColumn(table) : table, folder / (stem + ".csv"));
  }
}

}  // namespace ridge
