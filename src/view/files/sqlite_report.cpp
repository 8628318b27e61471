#include "view/files/sqlite_report.hpp"

#include <memory>

#include <sqlite3.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/relations.hpp"

namespace ridge {
namespace {

struct Binder {
  sqlite3_stmt* statement;
  int position;

  int operator()(std::monostate) const { return sqlite3_bind_null(statement, position); }
  int operator()(bool flag) const { return sqlite3_bind_int(statement, position, flag); }
  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, position, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, position, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, position, text.empty() ? "" : text.data(), text.size(),
                               SQLITE_TRANSIENT, SQLITE_UTF8);
  }
};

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

  // Users' text only ever goes in as a bound value.
  void Store(const tables::Relation& relation, const tables::Scope& root) {
    Execute(relation.CreateTableSql());
    const std::vector<std::string> marks(relation.Columns().size(), "?");
    const std::string sql = Format("INSERT INTO {} VALUES ({})", relation.Name(), Join(marks, ","));
    sqlite3_stmt* insert = nullptr;
    Check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &insert, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(insert, sqlite3_finalize);
    Binder binder{insert};
    const std::function bind = [&](const tables::Value& value) {
      ++binder.position;
      Check(std::visit(binder, value));
    };
    relation.ForEachRow(root, [&](const tables::Scope& row) {
      binder.position = 0;
      for (const tables::Column& column : relation.Columns()) column.Read(row, bind);
      Check(sqlite3_step(insert));
      Check(sqlite3_reset(insert));
    });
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
  for (const tables::Relation& relation : tables::ReportRelations()) {
    database.Store(relation, {report, nullptr});
  }
  database.Execute("COMMIT");
}

}  // namespace ridge
