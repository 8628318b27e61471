#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace ridge {

// The text as one cell, in quotes if it needs them.
std::string CsvCell(std::string_view text);

// The same, with an apostrophe before text that a spreadsheet would run as a formula.
std::string CsvText(std::string_view text);

// Streams an RFC 4180 file, cell by cell.
class CsvWriter {
 public:
  explicit CsvWriter(std::filesystem::path path);

  void Text(std::string_view text) { Cell(CsvText(text)); }
  // With as many digits as it takes to read the same number back; NaN is an empty cell.
  void Number(double value);
  void Integer(int64_t value);
  void EndRow();
  // Throws Error if anything could not be written.
  void Close();

 private:
  void Cell(std::string_view text);

  std::filesystem::path path_;
  std::ofstream file_;
  std::string row_;
};

}  // namespace ridge
