#include "import/csv/csv_file.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/parallel.hpp"

namespace ridge {
namespace {

// Enough blocks that cores seldom wait for each other, and few enough to stay in the caches.
constexpr size_t kBlocksPerCore = 8;
constexpr size_t kMostBlocks = 64;
constexpr size_t kMostLinesInRow = 64;

}  // namespace

CsvRows::CsvRows(const LineBlock& block, const CsvHeader& header, bool free_form, Damage& damage)
    : block_(block),
      columns_(header.Names().size()),
      free_form_(free_form),
      row_(header.Dialect(), damage) {}

bool CsvRows::IsBlankFrom(size_t column) const {
  while (column < row_.Size() && row_.Bare(column).empty()) ++column;
  return column >= row_.Size();
}

bool CsvRows::SplitNextRow() {
  const size_t first = next_line_++;
  const size_t limit = std::min(block_.lines.size(), first + (free_form_ ? kMostLinesInRow : 1));
  for (size_t last = first; last < limit; ++last) {
    const std::string_view text(block_.lines[first].begin(), block_.lines[last].end());
    if (row_.Split(text, block_.first_line_number + first)) {
      next_line_ = last + 1;
      return true;
    }
  }
  return false;
}

const CsvRow* CsvRows::Next() {
  while (next_line_ < block_.lines.size()) {
    const bool quotes_closed = SplitNextRow();
    if (IsBlankFrom(0)) continue;
    const bool at_open_end = block_.last_line_open && next_line_ == block_.lines.size();
    if (!quotes_closed || (row_.Size() < columns_ && !free_form_) || !IsBlankFrom(columns_)) {
      row_.Flag(at_open_end ? Flaw::kCutOffRow : Flaw::kMalformedRow);
      continue;
    }
    // A file may just lack its last line end. A closing quote shows that the last cell is whole,
    // and so, nearly, does the same value in the row above.
    const std::string_view last_cell = row_.Raw(row_.Size() - 1);
    if (at_open_end && !last_cell.ends_with('"') && !RepeatsCellAbove(last_cell)) {
      row_.Doubt(row_.Size() - 1);
    }
    return &row_;
  }
  return nullptr;
}

bool CsvRows::RepeatsCellAbove(std::string_view last_cell) const {
  const std::string_view line = block_.lines.back();
  if (block_.lines.size() < 2 || line.size() <= last_cell.size()) return false;
  return block_.lines.rbegin()[1].ends_with(line.substr(line.size() - last_cell.size() - 1));
}

CsvFile::CsvFile(const std::filesystem::path& path, const CsvFormat& format)
    : lines_(path),
      free_form_(format.free_form),
      blocks_(std::min(kBlocksPerCore * UsableCores(), kMostBlocks)) {
  FindHeader(format);
  if (header_->Names().size() > limits::kCounters) {
    throw Error("{} has more than the limit of {} columns", path.string(), limits::kCounters);
  }
  const std::vector<std::string_view>& rows = blocks_[0].lines;
  expected_rows_ = rows.size();
  if (!rows.empty() && !lines_.AtEnd()) {
    const size_t row_bytes = (rows.back().end() - rows.front().begin()) / rows.size();
    expected_rows_ = lines_.File().ExpectedBytes() / std::max(row_bytes, header_->Names().size());
  }
}

void CsvFile::FindHeader(const CsvFormat& format) {
  LineBlock& block = blocks_[0];
  size_t skipped_bytes = 0;
  while (skipped_bytes <= format.preamble_bytes && lines_.Next(block)) {
    for (auto line = block.lines.begin(); line != block.lines.end(); ++line) {
      if (!line->empty())
        header_ = CsvHeader::Parse(*line, {line + 1, block.lines.end()}, format.anchors);
      if (header_) {
        block.first_line_number += line + 1 - block.lines.begin();
        block.lines.erase(block.lines.begin(), line + 1);
        return;
      }
      skipped_bytes += line->size() + 1;
    }
  }
  if (skipped_bytes == 0) throw NoTableError("{} is empty", Path().string());
  if (format.anchors.empty()) throw NoTableError("{} has no header row", Path().string());
  throw NoTableError("{} has no header row with a column {}", Path().string(),
                     format.anchors.front());
}

bool CsvFile::NextBlock(size_t slot) {
  return std::exchange(first_block_pending_, false) || lines_.Next(blocks_[slot]);
}

size_t CsvFile::ReadBatch(const std::function<void(CsvRows&, size_t)>& parse) {
  std::vector<Damage> damage(blocks_.size());
  std::mutex reading;
  size_t filled = 0;
  ParallelFor(lines_.AtEnd() ? 1 : blocks_.size(), [&](size_t) {
    std::unique_lock lock(reading);
    if (!NextBlock(filled)) return;
    const size_t slot = filled++;
    lock.unlock();
    CsvRows rows(blocks_[slot], *header_, free_form_, damage[slot]);
    parse(rows, slot);
  });
  for (size_t slot = 0; slot < filled; ++slot) damage_.Add(damage[slot]);
  return filled;
}

void CsvFile::ForEachRow(const std::function<void(const CsvRow&)>& visit) {
  while (NextBlock(0)) {
    CsvRows rows(blocks_[0], *header_, free_form_, damage_);
    while (const CsvRow* row = rows.Next()) visit(*row);
  }
}

void CsvFile::ReportFlaws(std::vector<Note>& notes) const {
  Damage damage = damage_;
  if (lines_.File().CutOff()) damage.Add(Flaw::kCutOffFile);
  damage.Report(Path().filename().string(), notes);
}

void ReadIfUsable(const std::filesystem::path& path, const CsvFormat& format,
                  std::vector<Note>& notes, const std::function<void(CsvFile&)>& read) {
  try {
    CsvFile file(path, format);
    read(file);
    file.ReportFlaws(notes);
  } catch (const NoTableError& error) {
    notes.push_back(SetAside(error));
  }
}

}  // namespace ridge
