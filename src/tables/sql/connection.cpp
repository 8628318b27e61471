#include "tables/sql/connection.hpp"

#include <sqlite3.h>

#include "base/error.hpp"

namespace ridge::sql {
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

}  // namespace

Connection::Connection(const std::string& path, const char* job)
    : handle_(nullptr, sqlite3_close), job_(job) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(
      path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, {});
  handle_.reset(handle);
  Check(status);
}

void Connection::Execute(const std::string& sql) const {
  Check(sqlite3_exec(Handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

Statement Connection::Prepare(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  Check(sqlite3_prepare_v2(Handle(), sql.c_str(), -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

void Connection::Bind(const Statement& statement, int position, const tables::Value& value) const {
  Check(std::visit(Binder{statement.get(), position}, value));
}

bool Connection::Step(const Statement& statement) const {
  if (sqlite3_step(statement.get()) == SQLITE_ROW) return true;
  Check(sqlite3_reset(statement.get()));
  return false;
}

void Connection::Check(int status) const {
  if (status != SQLITE_OK) throw Error("cannot {}: {}", job_, sqlite3_errmsg(Handle()));
}

tables::Value ValueOf(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return int64_t{sqlite3_value_int64(value)};
  if (type == SQLITE_FLOAT) return sqlite3_value_double(value);
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return std::string_view(text ? text : "", sqlite3_value_bytes(value));
}

}  // namespace ridge::sql
