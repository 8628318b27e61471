#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/relations.hpp"
#include "tables/sql/connection.hpp"
#include "view/files/report_files.hpp"

namespace ridge {
namespace {

// Users' text only ever goes in as a bound value.
void Store(const tables::Relation& relation, const Report& report,
           const sql::Connection& database) {
  database.Execute(relation.CreateTableSql());
  const std::vector<std::string> marks(relation.Columns().size(), "?");
  const sql::Statement insert =
      database.Prepare(Format("INSERT INTO {} VALUES ({})", relation.Name(), Join(marks, ",")));
  int position = 0;
  const std::function bind = [&](const tables::Value& value) {
    database.Bind(insert, ++position, value);
  };
  relation.ForEachRow({report, nullptr}, [&](const tables::Scope& row) {
    position = 0;
    for (const tables::Column& column : relation.Columns()) column.Read(row, bind);
    std::ignore = database.Step(insert);
  });
}

}  // namespace

void WriteSqliteReport(const Report& report, const std::filesystem::path& path) {
  const sql::Connection database(path, "write the database");
  // The file gets its name only once it is complete, so it needs no journal.
  database.Execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
  for (const tables::Relation& relation : tables::ReportRelations())
    Store(relation, report, database);
  database.Execute("COMMIT");
}

}  // namespace ridge
