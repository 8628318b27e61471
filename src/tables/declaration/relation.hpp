#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tables/declaration/type.hpp"

namespace ridge::tables {

// A scalar field of a row, or of an object that encloses it.
struct Column {
  std::string name;
  std::string meaning;
  Kind kind = Kind::kNull;
  const char* owner = nullptr;     // The tag of the object that `path` starts from.
  std::vector<const Field*> path;  // Into the Relation's records.

  // Calls `take` once. A field that is absent, or an unknown number, is std::monostate.
  void Read(const Scope& row, const std::function<void(const Value&)>& take) const;
};

// A flat table, as CSV and SQL have them: the objects at one place in a declared result, and some
// of their fields.
class Relation {
 public:
  // `rows` is the path from `root` to them, as in "workloads.kernels", or empty for the root alone.
  // `columns` are separated by blanks. Each is the path of a field, from the row or else from the
  // nearest object around it, and has the field's name unless it gives one: "low=speedup.low".
  // Throws std::logic_error for a path that is not declared.
  Relation(std::string_view name, std::string_view meaning, std::shared_ptr<const Record> root,
           std::string_view rows, std::string_view columns);

  [[nodiscard]] std::string_view Name() const { return name_; }
  [[nodiscard]] std::string_view Meaning() const { return meaning_; }
  [[nodiscard]] const std::vector<Column>& Columns() const { return columns_; }

  // `root` holds the object that the root record describes. A row lives only during its call.
  void ForEachRow(const Scope& root, const std::function<void(const Scope& row)>& take) const;

  // Names are Ridge's own, and need no escaping.
  [[nodiscard]] std::string CreateTableSql() const;

 private:
  std::string_view name_;
  std::string_view meaning_;
  std::shared_ptr<const Record> root_;
  std::vector<const Field*> rows_;
  std::vector<Column> columns_;
};

// "INTEGER", "REAL" or "TEXT".
std::string_view SqlType(Kind kind);

}  // namespace ridge::tables
