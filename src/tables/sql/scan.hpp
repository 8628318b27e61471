#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "tables/sql/connection.hpp"
#include "tables/sql/row_buffer.hpp"
#include "tables/sql/source.hpp"

namespace ridge::sql {

// What the scans of one statement share.
struct Shared {
  Touched touched;
  TextPool texts;
  bool needs_row_ids = false;  // They are places in the whole table, so no hint may be given.
  std::exception_ptr failure;  // It cannot pass through SQLite.
};

// How a statement reads a table at one place in it.
struct Plan {
  struct Test {
    int column = 0;
    std::string_view comparison;  // "=", "IS", "<", "<=", ">", ">=" or "IN".
  };
  std::vector<int> columns;    // Those that it uses, beginning with those that order the rows.
  std::vector<bool> descends;  // For each of the latter.
  std::vector<Test> tests;     // Each is of a column against a value that Start is given.
};

// Carries out a plan. Rows come straight from the source the first time. A scan that starts again
// is the inner loop of a join, so it then copies them to a temporary table with an index.
class Scan {
 public:
  Scan(const Source& source, Plan plan, Shared& shared);

  void Start(std::span<sqlite3_value*> values);
  void Advance();
  [[nodiscard]] bool HasRow() const { return has_row_; }
  // Text lasts as long as the statement.
  [[nodiscard]] tables::Value At(int column) const;
  [[nodiscard]] int64_t RowId() const;

 private:
  [[nodiscard]] Hints HintsOf(std::span<sqlite3_value*> values) const;
  void Read(const std::function<void()>& take_row);
  void Fill();
  void Copy();

  const Source& source_;
  Plan plan_;
  Shared& shared_;
  std::vector<size_t> place_of_;  // Of each column, in a row.
  std::optional<Hints> hints_;    // Set once it has started.
  std::vector<Slot> row_;         // Its id comes last, if the statement needs ids.
  bool has_row_ = false;

  std::optional<RowBuffer> buffer_;
  bool has_only_first_rows_ = false;
  std::optional<Connection> copy_;
  std::optional<Statement> lookup_;  // The rows of the copy that pass the tests.
  std::optional<Statement> whole_;   // All of them.
  const Statement* rows_ = nullptr;  // Whichever is being read.
};

}  // namespace ridge::sql
