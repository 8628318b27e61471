#include "view/files/sqlite_report.hpp"

#include <memory>

#include <sqlite3.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "view/files/relations.hpp"

namespace ridge {
namespace {

std::string_view ColumnType(const Table& table, size_t column) {
  for (const Row& row : table.rows) {
    if (std::holds_alternative<std::string>(row[column].value)) return "TEXT";
    if (std::holds_alternative<int64_t>(row[column].value)) return "INTEGER";
    if (std::holds_alternative<double>(row[column].value)) return "REAL";
  }
  return "";
}

// SQLite stores NaN, and so kUnknown, as NULL.
int Bind(sqlite3_stmt* statement, int position, const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) {
    return sqlite3_bind_text64(statement, position, text->data(), text->size(), nullptr,
                               SQLITE_UTF8);
  }
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) {
    return sqlite3_bind_int64(statement, position, *integer);
  }
  const auto* number = std::get_if<double>(&cell.value);
  return sqlite3_bind_double(statement, position, number ? *number : kUnknown);
}

class Database {
 public:
  explicit Database(const std::filesystem::path& path) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open(path.c_str(), &handle);
    handle_.reset(handle);
    Check(status);
  }

  void Execute(const std::string& sql) {
    Check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  // Table and column names are Ridge's own; users' text only ever goes in as a bound value.
  void Store(const Table& table) {
    std::vector<std::string> columns;
    for (size_t i = 0; i < table.headings.size(); ++i) {
      columns.push_back(Format("\"{}\" {}", table.headings[i], ColumnType(table, i)));
    }
    Execute(Format("CREATE TABLE {} ({})", table.id, Join(columns, ", ")));

    const std::string sql = Format("INSERT INTO {} VALUES ({})", table.id,
                                   Join(std::vector<std::string>(columns.size(), "?"), ","));
    sqlite3_stmt* insert = nullptr;
    Check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &insert, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(insert, sqlite3_finalize);
    for (const Row& row : table.rows) {
      int position = 0;
      for (const Cell& cell : row) Check(Bind(insert, ++position, cell));
      Check(sqlite3_step(insert));
      Check(sqlite3_reset(insert));
    }
  }

 private:
  void Check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    throw Error("cannot write the database: {}", sqlite3_errmsg(handle_.get()));
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

}  // namespace

void WriteSqliteReport(const Report& report, const std::filesystem::path& path) {
  Database database(path);
  // The file gets its name only once it is complete, so it needs no journal.
  database.Execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
  for (const Table& table : Relations(report)) database.Store(table);
  database.Execute("COMMIT");
}

}  // namespace ridge
