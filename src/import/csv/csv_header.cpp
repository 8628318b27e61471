#include "import/csv/csv_header.hpp"

#include <algorithm>

#include "store/build/limits.hpp"

namespace ridge {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr size_t kNone = std::string_view::npos;
constexpr size_t kSampleBytes = size_t{64} << 10;

// Grouped digits settle it. Failing those, a decimal comma outranks a point, which may be in a
// version or a compute capability in any locale.
DecimalMark FindDecimalMark(std::span<const std::string_view> lines, char separator) {
  DecimalMark mark = separator == ',' ? DecimalMark::kPoint : DecimalMark::kUnclear;
  Damage ignored;
  CsvRow row({separator}, ignored);
  size_t sampled = 0;
  for (const std::string_view line : lines) {
    if (sampled > kSampleBytes) break;
    sampled += line.size() + 1;
    row.Split(line);
    for (size_t i = 0; i < row.Size(); ++i) {
      if (ParseDigits(row.Raw(i)) >= 0) continue;
      const std::string_view cell = row.Bare(i);
      // With one point and no comma, a cell can only confirm the default of a comma-separated file.
      if (separator == ',' && cell.find(',') == kNone && cell.find('.') == cell.rfind('.'))
        continue;
      const DecimalMark shown = DecimalMarkOf(cell);
      if (shown == DecimalMark::kUnclear) continue;
      if (cell.find_first_of(".,") != cell.find_last_of(".,")) return shown;
      if (mark != DecimalMark::kComma) mark = shown;
    }
  }
  return mark;
}

}  // namespace

std::string ColumnKey(std::string_view name) {
  std::string key;
  key.reserve(name.size());
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') key += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) key += c;
  }
  return key;
}

std::optional<CsvHeader> CsvHeader::Parse(std::string_view line,
                                          std::span<const std::string_view> rows,
                                          std::span<const std::string_view> anchors) {
  const char separator =
      std::ranges::max(kSeparators, {}, [&](char c) { return std::ranges::count(line, c); });
  Damage ignored;
  CsvRow row({separator}, ignored);
  if (!row.Split(line)) return std::nullopt;
  size_t size = row.Size();
  while (size > 0 && row.Bare(size - 1).empty()) --size;
  if (size < 2) return std::nullopt;
  size = std::min(size, limits::kCounters + 1);  // Enough for the file to be refused.

  CsvHeader header;
  for (size_t i = 0; i < size; ++i) header.keys_.push_back(ColumnKey(row.Bare(i)));
  if (!anchors.empty() && std::ranges::none_of(anchors, [&](std::string_view name) {
        return header.Has(ColumnKey(name));
      })) {
    return std::nullopt;
  }
  for (size_t i = 0; i < size; ++i) header.names_.push_back(row.Text(i));
  header.dialect_ = {separator, FindDecimalMark(rows, separator)};
  return header;
}

size_t CsvHeader::Find(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(keys_, key);
    if (found != keys_.end()) return found - keys_.begin();
  }
  return kNoColumn;
}

}  // namespace ridge
