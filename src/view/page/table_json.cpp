#include "view/page/table_json.hpp"

#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

struct CellWriter {
  JsonWriter& json;

  void operator()(std::monostate) const { json.Value(kUnknown); }
  void operator()(Missing reason) const { json.Value(MissingText(reason)); }
  void operator()(const auto& value) const { json.Value(value); }
};

}  // namespace

void WriteTables(const std::vector<Table>& tables, JsonWriter& json) {
  json.Objects(tables, [&](const Table& table) {
    json.Member("title", table.title);
    json.Key("headings").Array(table.headings, [&](const std::string& text) { json.Value(text); });
    json.Key("rows").Array(table.rows, [&](const Row& row) {
      json.Array(row, [&](const Cell& cell) {
        if (!cell.is_lower_bound) return std::visit(CellWriter{json}, cell.value);
        json.Object([&] { std::visit(CellWriter{json.Key("at_least")}, cell.value); });
      });
    });
  });
}

}  // namespace ridge
