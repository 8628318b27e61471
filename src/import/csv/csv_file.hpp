#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "import/csv/csv_header.hpp"
#include "import/csv/csv_row.hpp"
#include "import/csv/line_reader.hpp"
#include "store/build/damage.hpp"
#include "store/build/limits.hpp"

namespace ridge {

struct CsvFormat {
  // The header is the first line that has a column with one of these names, by ColumnKey. With
  // no names, it is the first line of several cells.
  std::vector<std::string_view> anchors = {"Kernel_Name"};
  // Rows may leave out their last cells, and quoted text may hold line breaks. Otherwise a row is
  // one line, so that a stray quote costs no more than that.
  bool free_form = false;
  size_t preamble_bytes = limits::kPreambleBytes;
};

// The sound rows of one block of a file. Blank rows are skipped and malformed ones flagged.
class CsvRows {
 public:
  CsvRows(const LineBlock& block, const CsvHeader& header, bool free_form, Damage& damage);

  // The row is valid until the next call. Null after the last.
  const CsvRow* Next();

 private:
  bool SplitNextRow();
  [[nodiscard]] bool IsBlankFrom(size_t column) const;
  [[nodiscard]] bool RepeatsCellAbove(std::string_view last_cell) const;

  const LineBlock& block_;
  size_t columns_;
  bool free_form_;
  size_t next_line_ = 0;
  CsvRow row_;
};

// A table of any size, plain or gzipped, read once with a few megabytes of memory.
class CsvFile {
 public:
  // Reads as far as the header, or throws NoTableError.
  explicit CsvFile(const std::filesystem::path& path, const CsvFormat& format = {});

  [[nodiscard]] const std::filesystem::path& Path() const { return lines_.File().Path(); }
  [[nodiscard]] const CsvHeader& Header() const { return *header_; }
  // An estimate from the file's size and its first rows.
  [[nodiscard]] size_t ExpectedRows() const { return expected_rows_; }
  Damage& Flaws() { return damage_; }
  // Whether the file, once read, is seen to have lost its end.
  [[nodiscard]] bool EndsEarly() const {
    return lines_.File().CutOff() || damage_.Has(Flaw::kCutOffRow);
  }
  void ReportFlaws(std::vector<Note>& notes) const;

  // Reads the rest of the file on all cores. `parse` fills a Part from the rows of a block, and
  // `take` then gets each batch of them in file order. Parts are reused, with their memory.
  template <typename Part>
  void ForEachBatch(const auto& parse, const auto& take) {
    std::vector<Part> parts(blocks_.size());
    while (const size_t count =
               ReadBatch([&](CsvRows& rows, size_t slot) { parse(rows, parts[slot]); })) {
      take(std::span<const Part>(parts.data(), count));
    }
  }

  // Reads the rest of the file in order, on this thread.
  void ForEachRow(const std::function<void(const CsvRow&)>& visit);

 private:
  void FindHeader(const CsvFormat& format);
  bool NextBlock(size_t slot);
  size_t ReadBatch(const std::function<void(CsvRows& rows, size_t slot)>& parse);

  LineReader lines_;
  bool free_form_;
  std::vector<LineBlock> blocks_;
  bool first_block_pending_ = true;  // The rows after the header are in blocks_[0].
  std::optional<CsvHeader> header_;
  size_t expected_rows_ = 0;
  Damage damage_;
};

// For a file that a recording can do without: its flaws, or why it is unusable, go to `notes`.
void ReadIfUsable(const std::filesystem::path& path, const CsvFormat& format,
                  std::vector<Note>& notes, const std::function<void(CsvFile&)>& read);

}  // namespace ridge
