#include "cli/report/query_output.hpp"

#include <cmath>
#include <utility>

#include "base/csv_writer.hpp"
#include "base/format.hpp"
#include "view/files/json_report.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {
namespace {

using tables::Value;

// Holds a page of rows at most. As text, each page is laid out by itself.
class RowWriter {
 public:
  RowWriter(std::vector<std::string> columns, RowFormat format, const TextSink& write)
      : page_{.headings = std::move(columns)}, format_(format), write_(write) {
    if (format == RowFormat::kJson) text_ = "[";
    if (format == RowFormat::kCsv)
      AddCsv(std::vector<Value>(page_.headings.begin(), page_.headings.end()));
  }

  void Add(std::span<const Value> row) {
    constexpr size_t kPageRows = 10'000;
    if (rows_ > 0 && rows_ % kPageRows == 0) WritePage();
    if (format_ == RowFormat::kText) AddCells(row);
    if (format_ == RowFormat::kCsv) AddCsv(row);
    if (format_ == RowFormat::kJson) AddJson(row);
    ++rows_;
  }

  void Finish() {
    if (format_ == RowFormat::kJson) text_ += "]\n";
    WritePage();
  }

 private:
  void AddCells(std::span<const Value> row) {
    Row& cells = page_.rows.emplace_back(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      if (const auto* text = std::get_if<std::string_view>(&row[i])) cells[i] = TextCell(*text);
      if (const auto* whole = std::get_if<int64_t>(&row[i]))
        cells[i] = QuantityCell(std::to_string(*whole));
      if (const auto* number = std::get_if<double>(&row[i])) {
        const bool is_long = std::abs(*number) >= 1e6 && std::abs(*number) < 1e20;
        cells[i] = QuantityCell(is_long ? Format("{:.0f}", *number) : Format("{:.7g}", *number));
      }
    }
  }

  void AddCsv(std::span<const Value> row) {
    // Readers skip a line that is blank.
    if (row.size() == 1 && row[0] == Value()) text_ += "\"\"";
    for (const Value& value : row) {
      if (const auto* text = std::get_if<std::string_view>(&value)) text_ += CsvText(*text);
      if (const auto* whole = std::get_if<int64_t>(&value)) text_ += std::to_string(*whole);
      if (const auto* number = std::get_if<double>(&value)) text_ += Format("{}", *number);
      text_ += &value == &row.back() ? '\n' : ',';
    }
  }

  void AddJson(std::span<const Value> row) {
    JsonWriter json;
    json.Object([&] {
      for (size_t i = 0; i < row.size(); ++i) WriteValue(row[i], json.Key(page_.headings[i]));
    });
    if (rows_ > 0) text_ += ',';
    text_ += json.Take();
  }

  void WritePage() {
    write_(format_ == RowFormat::kText ? TableText(page_, {}) : std::exchange(text_, {}));
    page_.rows.clear();
  }

  Table page_;
  std::string text_;
  size_t rows_ = 0;
  RowFormat format_;
  const TextSink& write_;
};

}  // namespace

void WriteQueryResult(sql::Query& query, RowFormat format, const TextSink& write) {
  RowWriter writer(query.Columns(), format, write);
  query.Run([&](std::span<const Value> row) { writer.Add(row); });
  writer.Finish();
}

void WriteTableList(std::span<const sql::Source> sources, RowFormat format, const TextSink& write) {
  RowWriter writer({"table", "column", "type", "unit", "meaning"}, format, write);
  for (const sql::Source& source : sources) {
    const std::string_view table = source.relation.Name();
    if (format == RowFormat::kText)
      writer.Add(std::vector<Value>{table, {}, {}, {}, source.relation.Meaning()});
    for (const tables::Column& column : source.relation.Columns()) {
      const std::string_view unit = tables::UnitOf(column.name);
      writer.Add(std::vector<Value>{format == RowFormat::kText ? Value() : table, column.name,
                                    SqlType(column.kind), unit.empty() ? Value() : unit,
                                    column.meaning});
    }
  }
  writer.Finish();
}

}  // namespace ridge
