#pragma once

#include <span>
#include <string>
#include <vector>

#include "tables/sql/scan.hpp"

namespace ridge::sql {

// One read-only statement over some tables. It can reach nothing else: no file and no extension.
class Query {
 public:
  // Reads no table yet. Throws UsageError for anything but one sound statement that only reads.
  Query(std::span<const Source> sources, const std::string& text);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;

  // They are distinct: a name that comes again has a number after it, as in "name:1".
  [[nodiscard]] const std::vector<std::string>& Columns() const { return columns_; }
  // A row lasts only during its call. Throws Error.
  void Run(const std::function<void(std::span<const tables::Value>)>& take);

 private:
  void Confine();
  [[nodiscard]] bool Allows(int action, const char* first, const char* second) const;
  void Prepare(const std::string& text);
  [[nodiscard]] bool NeedsRowIds() const;

  Shared shared_;
  std::set<std::string> functions_;  // SQLite's own, less those with side effects.
  bool has_refused_ = false;
  Connection connection_{":memory:", "run the query"};
  Statement statement_{nullptr, nullptr};
  std::vector<std::string> columns_;
};

}  // namespace ridge::sql
