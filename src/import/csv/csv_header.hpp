#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/csv/csv_row.hpp"

namespace ridge {

// A column's name as it is compared: "Kernel_Name", "KernelName" and "kernel name" are one.
std::string ColumnKey(std::string_view name);

// A table's column names, and the way its rows are written.
class CsvHeader {
 public:
  // The header in `line`, if a column there is named like one of `anchors` or there are none.
  // `rows` are the lines that follow; they show the decimal mark.
  static std::optional<CsvHeader> Parse(std::string_view line,
                                        std::span<const std::string_view> rows,
                                        std::span<const std::string_view> anchors);

  [[nodiscard]] const std::vector<std::string>& Names() const { return names_; }
  [[nodiscard]] const std::string& Key(size_t column) const { return keys_[column]; }
  [[nodiscard]] CsvDialect Dialect() const { return dialect_; }

  // The column of the first of `keys` that the table has, or kNoColumn.
  [[nodiscard]] size_t Find(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] bool Has(std::string_view key) const { return Find({key}) != kNoColumn; }

 private:
  std::vector<std::string> names_;
  std::vector<std::string> keys_;
  CsvDialect dialect_;
};

}  // namespace ridge
