#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "tables/declaration/relation.hpp"

namespace ridge::sql {

// The rows that a query wants of a table. A source may give more, as SQLite tests each itself.
struct Hints {
  std::pair<int64_t, int64_t> at_ns{INT64_MIN, INT64_MAX};  // Both ends are included.
  std::optional<std::set<std::string>> names;               // Values of the column `name`.

  bool operator==(const Hints&) const = default;
};

// All that a statement reads, as "events" and "events.name".
using Touched = std::set<std::string, std::less<>>;

using RowSink = std::function<void(const tables::Scope& row)>;

// A table whose rows are made when a query reads them, and in the same order each time.
struct Source {
  tables::Relation relation;
  std::function<void(const Touched&, const Hints&, const RowSink&)> read;
  bool is_long = false;  // It may have millions of rows.
};

}  // namespace ridge::sql
