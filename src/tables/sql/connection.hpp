#pragma once

#include <memory>
#include <string>

#include "tables/declaration/type.hpp"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace ridge::sql {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

// An SQLite database that one thread uses. Every function throws Error with SQLite's message.
class Connection {
 public:
  // An empty path is a temporary database, which goes to a nameless file once it is large.
  // `job` is what an error says cannot be done.
  Connection(const std::string& path, const char* job);

  [[nodiscard]] sqlite3* Handle() const { return handle_.get(); }
  void Execute(const std::string& sql) const;
  [[nodiscard]] Statement Prepare(const std::string& sql) const;
  // `position` counts from 1. Text is copied.
  void Bind(const Statement& statement, int position, const tables::Value& value) const;
  // Whether there is a row. If not, the statement is ready to run again.
  [[nodiscard]] bool Step(const Statement& statement) const;

 private:
  void Check(int status) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  const char* job_;
};

// A blob is taken as text, which lasts as long as `value`.
tables::Value ValueOf(sqlite3_value* value);

}  // namespace ridge::sql
