#include "base/csv_writer.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>

#include "base/error.hpp"

namespace ridge {
namespace {

std::string InQuotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string CsvCell(std::string_view text) {
  // Semicolons and tabs separate cells in some locales' spreadsheets.
  const bool is_plain = text.find_first_of(",;\t\"\r\n") == std::string_view::npos;
  return is_plain ? std::string(text) : InQuotes(text);
}

std::string CsvText(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
  return is_formula ? InQuotes("'" + std::string(text)) : CsvCell(text);
}

CsvWriter::CsvWriter(std::filesystem::path path) : path_(std::move(path)), file_(path_) {
  if (!file_) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void CsvWriter::Cell(std::string_view text) { row_.append(text).push_back(','); }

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
