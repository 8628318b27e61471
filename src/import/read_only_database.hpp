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

 private:
  sqlite3_stmt* statement_;
};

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

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path path_;
  int64_t work_left_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace ridge
