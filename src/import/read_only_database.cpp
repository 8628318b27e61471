#include "import/read_only_database.hpp"

#include <algorithm>
#include <cctype>

#include <sqlite3.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "store/build/limits.hpp"
#include "store/workload/workload.hpp"

namespace ridge {
namespace {

constexpr int kStepsPerCheck = 1000;

std::string ImmutableUri(const std::filesystem::path& path) {
  std::string uri = "file:";
  for (const unsigned char c : path.native()) {
    uri += std::isalnum(c) ? std::string(1, static_cast<char>(c)) : Format("%{:02X}", c);
  }
  return uri + "?immutable=1";
}

bool IsNumber(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

}  // namespace

std::string_view SqlRow::Text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return text ? text : "";
}

double SqlRow::Number(int column) const {
  sqlite3_value* value = sqlite3_column_value(statement_, column);
  return IsNumber(value) ? sqlite3_value_double(value) : kUnknown;
}

std::optional<int64_t> SqlRow::Integer(int column) const {
  sqlite3_value* value = sqlite3_column_value(statement_, column);
  if (!IsNumber(value)) return std::nullopt;
  return sqlite3_value_int64(value);
}

int64_t SqlRow::Whole(int column) const { return sqlite3_column_int64(statement_, column); }

bool IsSqlite(const std::filesystem::path& path) {
  constexpr std::string_view kStart = "SQLite format 3";
  return ReadFirstBytes(path, kStart.size()) == kStart;
}

ReadOnlyDatabase::ReadOnlyDatabase(std::filesystem::path path)
    : path_(std::move(path)),
      work_left_(static_cast<int64_t>(CheckedFileSize(path_) * limits::kSqlStepsPerByte)),
      database_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(ImmutableUri(path_).c_str(), &opened,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  if (status != SQLITE_OK) Fail();
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, limits::kLineBytes);
  const auto is_spent = [](void* left) -> int {
    return (*static_cast<int64_t*>(left) -= kStepsPerCheck) < 0;
  };
  sqlite3_progress_handler(opened, kStepsPerCheck, is_spent, &work_left_);
}

void ReadOnlyDatabase::Fail() const {
  if (sqlite3_errcode(database_.get()) == SQLITE_NOTADB && IsSqlite(path_) &&
      path_.extension() == ".gz")
    throw Error("{} is a gzipped SQLite database; unpack it with gunzip first", path_.string());
  throw Error("cannot read {}: {}; copy or record it again", path_.string(),
              work_left_ < 0 ? "its views take more work than the limit for its size"
                             : sqlite3_errmsg(database_.get()));
}

std::vector<std::string> ReadOnlyDatabase::Columns(std::string_view table) {
  std::vector<std::string> columns;
  ForEachRow(Format("PRAGMA table_info({})", table),
             [&](const SqlRow& row) { columns.emplace_back(row.Text(1)); });
  return columns;
}

bool ReadOnlyDatabase::HasRows(std::string_view table) {
  if (Columns(table).empty()) return false;
  bool has_rows = false;
  ForEachRow(Format("SELECT 1 FROM {} LIMIT 1", table), [&](const SqlRow&) { has_rows = true; });
  return has_rows;
}

ReadOnlyDatabase::Statement ReadOnlyDatabase::Prepare(const std::string& query) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database_.get(), query.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
    Fail();
  return {prepared, sqlite3_finalize};
}

bool ReadOnlyDatabase::Step(const Statement& statement) {
  const int status = sqlite3_step(statement.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) Fail();
  return status == SQLITE_ROW;
}

void ReadOnlyDatabase::ForEachRow(const std::string& query,
                                  const std::function<void(const SqlRow&)>& visit) {
  const Statement statement = Prepare(query);
  while (Step(statement)) visit(SqlRow(statement.get()));
}

std::string ReadOnlyDatabase::Selection(std::string_view table, std::string_view columns) {
  const std::vector<std::string> present = Columns(table);
  std::vector<std::string> results;
  for (const std::string_view column : Split(columns, ' ')) {
    const std::vector<std::string_view> names = Split(column, '|');
    const auto found = std::ranges::find_first_of(names, present, EqualsIgnoringCase);
    results.push_back(
        Format("{} AS [{}]", found == names.end() ? "NULL" : Format("[{}]", *found), names[0]));
  }
  return Format("SELECT {} FROM {}", Join(results, ", "),
                present.empty() ? "(SELECT 1 LIMIT 0)" : table);
}

void ReadOnlyDatabase::ForEachRowOf(std::string_view table, std::string_view columns,
                                    const std::function<void(const SqlRow&)>& visit,
                                    std::string_view clauses) {
  ForEachRow(Format("{} {}", Selection(table, columns), clauses), visit);
}

SqlStrings::SqlStrings(ReadOnlyDatabase& database, std::string_view table, std::string_view column)
    : database_(database),
      statement_(
          database.Prepare(database.Selection(table, Format("{} id", column)) + " WHERE id = ?")) {}

std::string SqlStrings::Find(std::optional<int64_t> id) {
  if (!id) return "";
  sqlite3_reset(statement_.get());
  sqlite3_bind_int64(statement_.get(), 1, *id);
  return database_.Step(statement_) ? std::string(SqlRow(statement_.get()).Text(0)) : "";
}

}  // namespace ridge
