#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/csv/numbers.hpp"
#include "store/build/damage.hpp"

namespace ridge {

// Stands for a column that a file lacks. Such a cell is empty, and no flaw.
inline constexpr size_t kNoColumn = std::string_view::npos;

struct CsvDialect {
  char separator = ',';
  DecimalMark decimal_mark = DecimalMark::kPoint;
};

// One line, cut into cells. A cell is parsed only when it is asked for.
class CsvRow {
 public:
  // Lines are scanned in whole words, so this many bytes after each must be readable.
  static constexpr size_t kPadding = 64;

  CsvRow(CsvDialect dialect, Damage& damage) : dialect_(dialect), damage_(&damage) {}

  // Returns false if a quote is left open.
  bool Split(std::string_view line, size_t line_number = 0);
  // The file ends in this cell, so that some of its characters may be lost.
  void Doubt(size_t column) { doubtful_ = column; }

  [[nodiscard]] size_t Size() const { return size_; }
  [[nodiscard]] size_t LineNumber() const { return line_number_; }
  [[nodiscard]] bool IsDoubtful(size_t column) const {
    return column == doubtful_ && column < size_;
  }
  void Flag(Flaw flaw, std::string_view example = {}) const {
    damage_->Add(flaw, line_number_, example);
  }

  // As in the file.
  [[nodiscard]] std::string_view Raw(size_t column) const {
    if (column >= size_) return {};
    return {line_.data() + starts_[column], starts_[column + 1] - starts_[column] - 1};
  }
  // Without blanks and quotes around it.
  [[nodiscard]] std::string_view Bare(size_t column) const;
  // Also without escapes.
  [[nodiscard]] std::string Text(size_t column) const;

  // A number that cannot be negative. Anything else is flagged and gives kUnknown.
  [[nodiscard]] double Number(size_t column) const {
    const std::string_view cell = Raw(column);
    int64_t value = ParseDigits(cell);
    if (value < 0 && cell.ends_with(".0")) value = ParseDigits(cell.substr(0, cell.size() - 2));
    if (value < 0 || column == doubtful_) [[unlikely]] {
      return UnusualNumber(column);
    }
    return static_cast<double>(value);
  }
  // These flag nothing.
  [[nodiscard]] std::optional<double> NumberIfAny(size_t column) const;
  [[nodiscard]] std::optional<int64_t> Integer(size_t column) const;
  [[nodiscard]] std::optional<Timestamp> Time(size_t column) const;
  // Whether the cell is like "1.700" in a file that does not show its decimal mark.
  [[nodiscard]] bool IsAmbiguous(size_t column) const;

 private:
  [[nodiscard]] double UnusualNumber(size_t column) const;

  CsvDialect dialect_;
  Damage* damage_;
  std::string_view line_;
  size_t line_number_ = 0;
  std::vector<uint32_t> starts_;  // Of each cell, and of one more.
  size_t size_ = 0;
  size_t doubtful_ = kNoColumn;
};

}  // namespace ridge
