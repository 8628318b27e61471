#include "base/csv_writer.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>

#include "base/error.hpp"

namespace ridge {

CsvWriter::CsvWriter(std::filesystem::path path) : path_(std::move(path)), file_(path_) {
  if (!file_) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void CsvWriter::Cell(std::string_view text) { row_.append(text).push_back(','); }

void CsvWriter::Text(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
  // Semicolons and tabs separate cells in some locales' spreadsheets.
  if (!is_formula && text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return Cell(text);
  std::string quoted = is_formula ? "\"'" : "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  Cell(quoted + '"');
}

void CsvWriter::Number(double value) { Cell(std::isnan(value) ? "" : Format("{}", value)); }

void CsvWriter::Integer(int64_t value) { Cell(std::to_string(value)); }

void CsvWriter::EndRow() {
  if (!row_.empty()) row_.pop_back();
  file_ << row_ << '\n';
  row_.clear();
}

void CsvWriter::Close() {
  file_.close();
  if (!file_) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

}  // namespace ridge
