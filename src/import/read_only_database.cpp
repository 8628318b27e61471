#include "import/read_only_database.hpp"

#include <cctype>

#include <sqlite3.h>

#include "base/error.hpp"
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

bool IsNumber(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

}  // namespace

std::string_view SqlRow::Text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return text ? text : "";
}

double SqlRow::Number(int column) const {
  return IsNumber(statement_, column) ? sqlite3_column_double(statement_, column) : kUnknown;
}

std::optional<int64_t> SqlRow::Integer(int column) const {
  if (!IsNumber(statement_, column)) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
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

void ReadOnlyDatabase::ForEachRow(const std::string& query,
                                  const std::function<void(const SqlRow&)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database_.get(), query.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
    Fail();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  int status = SQLITE_OK;
  while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit(SqlRow(prepared));
  if (status != SQLITE_DONE) Fail();
}

}  // namespace ridge
