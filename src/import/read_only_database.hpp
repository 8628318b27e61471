#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace ridge {

class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}

  [[nodiscard]] std::string_view Text(int column) const;
  // kUnknown, or nothing, unless the value is a number.
  [[nodiscard]] double Number(int column) const;
  [[nodiscard]] std::optional<int64_t> Integer(int column) const;
  // For ids, sizes and flags: 0 unless the value is a number.
  template <typename T = int64_t>
  [[nodiscard]] T Or(int column) const {
    return static_cast<T>(Whole(column));
  }

 private:
  [[nodiscard]] int64_t Whole(int column) const;

  sqlite3_stmt* statement_;
};

// Whether it is one, gzipped or not.
bool IsSqlite(const std::filesystem::path& path);

// Someone else's SQLite file. Opening it takes no lock and makes no file beside it, and its views
// may do only as much work as its size can justify.
class ReadOnlyDatabase {
 public:
  explicit ReadOnlyDatabase(std::filesystem::path path);
  ReadOnlyDatabase(const ReadOnlyDatabase&) = delete;
  ReadOnlyDatabase& operator=(const ReadOnlyDatabase&) = delete;

  // Of a table or view; none if it does not exist.
  std::vector<std::string> Columns(std::string_view table);
  bool HasRows(std::string_view table);
  void ForEachRow(const std::string& query, const std::function<void(const SqlRow&)>& visit);

  // A query for the words of `columns`, which suits any version of a schema. "a|b" is the first of
  // those that the table has, under the name "a". A missing column is NULL, and a missing table has
  // no rows.
  std::string Selection(std::string_view table, std::string_view columns);
  // `clauses` come after that query's FROM.
  void ForEachRowOf(std::string_view table, std::string_view columns,
                    const std::function<void(const SqlRow&)>& visit, std::string_view clauses = {});

 private:
  friend class SqlStrings;
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement Prepare(const std::string& query);
  bool Step(const Statement& statement);
  [[noreturn]] void Fail() const;

  std::filesystem::path path_;
  int64_t work_left_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

// A table of texts by `id`. Only those that are asked for are read, as some may be huge.
class SqlStrings {
 public:
  SqlStrings(ReadOnlyDatabase& database, std::string_view table, std::string_view column);

  // Empty if there is none.
  std::string Find(std::optional<int64_t> id);

 private:
  ReadOnlyDatabase& database_;
  ReadOnlyDatabase::Statement statement_;
};

}  // namespace ridge
