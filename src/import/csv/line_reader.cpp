#include "import/csv/line_reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "import/csv/csv_row.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace {

constexpr size_t kBlockBytes = size_t{256} << 10;
constexpr size_t kSmallestBlockBytes = size_t{4} << 10;
constexpr size_t kNone = std::string_view::npos;

}  // namespace

std::string_view LineReader::ReadPastLineEnd(std::vector<char>& bytes) {
  size_t size = unfinished_line_.size();
  if (bytes.size() < size) bytes.resize(size);
  std::ranges::copy(unfinished_line_, bytes.begin());
  for (bool found = false; !found && !at_end_;) {
    const size_t wanted =
        std::clamp<size_t>(file_.ExpectedBytes() + 1, kSmallestBlockBytes, kBlockBytes);
    bytes.resize(std::max(bytes.size(), size + wanted + CsvRow::kPadding));
    const std::string_view fresh(bytes.data() + size, file_.Read(bytes.data() + size, wanted));
    at_end_ = fresh.size() < wanted;
    // Excel for Mac ends lines with a bare CR.
    if (lines_read_ == 0 && fresh.find('\n') == kNone && fresh.find('\r') < fresh.size() - 1) {
      line_end_ = '\r';
    }
    const size_t end = fresh.find(line_end_);
    if (size + std::min(end, fresh.size()) > limits::kLineBytes) {
      throw Error("{}: line {} is longer than the limit of {} MiB; is this a CSV file?",
                  file_.Path().string(), lines_read_ + 1, limits::kLineBytes >> 20);
    }
    found = end != kNone;
    size += fresh.size();
  }
  return {bytes.data(), size};
}

bool LineReader::Next(LineBlock& block) {
  block.lines.clear();
  if (at_end_) return false;
  std::string_view text = ReadPastLineEnd(block.bytes);
  if (lines_read_ == 0 && (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))) {
    throw Error("{} is UTF-16 text; save it as UTF-8", file_.Path().string());
  }
  if (lines_read_ == 0 && text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);

  for (size_t end = 0; (end = text.find(line_end_)) != kNone; text.remove_prefix(end + 1)) {
    block.lines.push_back(text.substr(0, end > 0 && text[end - 1] == '\r' ? end - 1 : end));
  }
  block.last_line_open = at_end_ && !text.empty();
  if (block.last_line_open) block.lines.push_back(text);
  unfinished_line_ = text;
  block.first_line_number = lines_read_ + 1;
  lines_read_ += block.lines.size();
  return !block.lines.empty();
}

}  // namespace ridge
