#include "tables/sql/query.hpp"

#include <algorithm>
#include <array>

#include <sqlite3.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/sql/virtual_table.hpp"

namespace ridge::sql {
namespace {

std::string TextAt(const Statement& statement, int column) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), column));
  return text ? text : "";
}

}  // namespace

Query::Query(std::span<const Source> sources, const std::string& text) {
  // The tables that SQLite offers as functions are connected now, which counts as writing.
  std::array<const char*, 3> kept_modules{"json_each", "json_tree", nullptr};
  sqlite3_drop_modules(connection_.Handle(), kept_modules.data());
  for (const char* table : {"json_each", "json_tree", "pragma_table_info"})
    connection_.Execute(Format("SELECT * FROM {} LIMIT 0", table));
  for (const Source& source : sources) AddVirtualTable(connection_, source, shared_);
  Confine();
  Prepare(text);
  shared_.needs_row_ids = NeedsRowIds();
  for (int i = 0; i < sqlite3_column_count(statement_.get()); ++i) {
    const std::string given = sqlite3_column_name(statement_.get(), i);
    std::string name = given;
    for (int n = 1; std::ranges::count(columns_, name) > 0; ++n) name = Format("{}:{}", given, n);
    columns_.push_back(std::move(name));
  }
}

void Query::Confine() {
  const Statement functions = connection_.Prepare(Format(
      "SELECT name FROM pragma_function_list WHERE builtin AND NOT flags & {}", SQLITE_DIRECTONLY));
  while (connection_.Step(functions)) functions_.insert(TextAt(functions, 0));
  connection_.Execute("PRAGMA threads = 2; PRAGMA cache_size = -32000; PRAGMA query_only = ON");
  // Otherwise a misspelt "column" would pass for a string.
  sqlite3_db_config(connection_.Handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  const auto authorize = [](void* self, int action, const char* first, const char* second,
                            const char* /*database*/, const char* /*view*/) {
    Query& query = *static_cast<Query*>(self);
    if (query.Allows(action, first, second)) return SQLITE_OK;
    query.has_refused_ = true;
    return SQLITE_DENY;
  };
  sqlite3_set_authorizer(connection_.Handle(), authorize, this);
}

bool Query::Allows(int action, const char* first, const char* second) const {
  if (action == SQLITE_FUNCTION) return functions_.contains(ToLower(second));
  if (action == SQLITE_PRAGMA) return EqualsIgnoringCase(first, "table_info");
  return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
}

void Query::Prepare(const std::string& text) {
  sqlite3* database = connection_.Handle();
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  const int status = sqlite3_prepare_v2(database, text.c_str(), -1, &statement, &rest);
  statement_ = {statement, sqlite3_finalize};
  const std::string_view fault = sqlite3_errmsg(database);
  if (has_refused_ || !sqlite3_stmt_readonly(statement) || fault.ends_with("may not be modified"))
    throw UsageError("a query may only read the workload's tables, with SELECT or WITH");
  if (status != SQLITE_OK) {
    constexpr std::string_view kNoColumn = "no such column: ";
    const bool lacks_column = fault.starts_with(kNoColumn);
    if (lacks_column && text.find(Format("\"{}\"", fault.substr(kNoColumn.size()))) != text.npos)
      throw UsageError("cannot run the query: {}; text goes in 'single quotes'", fault);
    const bool lacks_name = lacks_column || fault.starts_with("no such table");
    throw UsageError("cannot run the query: {}{}", fault,
                     lacks_name ? "; with no SQL, ridge query lists the tables and columns" : "");
  }
  if (!statement) throw UsageError("the query is empty");
  if (sqlite3_bind_parameter_count(statement) > 0)
    throw UsageError("the query has a parameter; write its value in its place");
  sqlite3_stmt* second = nullptr;
  const bool has_more =
      sqlite3_prepare_v2(database, rest, -1, &second, nullptr) != SQLITE_OK || second;
  sqlite3_finalize(second);
  if (has_more) throw UsageError("a query is one statement, and this has more after its ';'");
}

// SQLite tells rows apart by their ids in a RIGHT JOIN, and where a join has an OR.
bool Query::NeedsRowIds() const {
  if (sqlite3_stmt_isexplain(statement_.get())) return false;
  const std::string_view text = sqlite3_sql(statement_.get());
  const Statement steps = connection_.Prepare(Format("EXPLAIN {}", text));
  std::set<std::string> our_cursors;
  while (connection_.Step(steps)) {
    const std::string operation = TextAt(steps, 1), cursor = TextAt(steps, 2);
    if (operation == "VOpen") our_cursors.insert(cursor);
    if (operation == "Rowid" && our_cursors.contains(cursor)) return true;
  }
  return false;
}

void Query::Run(const std::function<void(std::span<const tables::Value>)>& take) {
  std::vector<tables::Value> row(columns_.size());
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement_.get())) == SQLITE_ROW) {
    for (int i = 0; i < std::ssize(row); ++i)
      row[i] = ValueOf(sqlite3_column_value(statement_.get(), i));
    take(row);
  }
  if (shared_.failure) std::rethrow_exception(shared_.failure);
  if (status != SQLITE_DONE)
    throw Error("the query failed: {}", sqlite3_errmsg(connection_.Handle()));
}

}  // namespace ridge::sql
