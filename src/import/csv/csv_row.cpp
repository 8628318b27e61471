#include "import/csv/csv_row.hpp"

#include <bit>
#include <cmath>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr size_t kStride = CsvRow::kPadding;

// A bit for each of 64 bytes, set where the byte is `wanted`.
uint64_t Positions(const char* bytes, char wanted) {
  uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (size_t i = 0; i < kStride; i += 16) {
    const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    const int found = _mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(wanted)));
    bits |= static_cast<uint64_t>(found) << i;
  }
#else
  for (size_t i = 0; i < kStride; ++i) bits |= uint64_t{bytes[i] == wanted} << i;
#endif
  return bits;
}

// Sets the bits from each odd quote up to the next quote.
uint64_t BetweenQuotes(uint64_t quotes) {
  for (size_t shift = 1; shift < kStride; shift *= 2) quotes ^= quotes << shift;
  return quotes;
}

}  // namespace

bool CsvRow::Split(std::string_view line, size_t line_number) {
  line_ = line;
  line_number_ = line_number;
  doubtful_ = kNoColumn;
  if (starts_.size() < line.size() + 2) starts_.resize(line.size() + 2);
  uint32_t* next = starts_.data() + 1;
  uint64_t quoted = 0;
  for (size_t offset = 0; offset < line.size(); offset += kStride) {
    const size_t left = line.size() - offset;
    const uint64_t in_line = left < kStride ? (uint64_t{1} << left) - 1 : ~uint64_t{0};
    const uint64_t quotes = Positions(line.data() + offset, '"') & in_line;
    quoted = (0 - (quoted >> 63)) ^ (quotes ? BetweenQuotes(quotes) : 0);
    uint64_t separators = Positions(line.data() + offset, dialect_.separator) & in_line & ~quoted;
    for (; separators != 0; separators &= separators - 1) {
      *next++ = static_cast<uint32_t>(offset + std::countr_zero(separators) + 1);
    }
  }
  *next = static_cast<uint32_t>(line.size() + 1);
  size_ = next - starts_.data();
  return quoted >> 63 == 0;
}

std::string_view CsvRow::Bare(size_t column) const {
  const std::string_view cell = Trim(Raw(column));
  const bool is_quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return is_quoted ? Trim(cell.substr(1, cell.size() - 2)) : cell;
}

std::string CsvRow::Text(size_t column) const {
  std::string_view rest = Bare(column);
  // An apostrophe keeps a spreadsheet from taking text for a formula.
  if (rest.starts_with('\'') && rest.find_first_of("=+-@") == 1) rest.remove_prefix(1);
  std::string text;
  for (size_t quote = 0; (quote = rest.find("\"\"")) != std::string_view::npos;) {
    text += rest.substr(0, quote + 1);
    rest.remove_prefix(quote + 2);
  }
  return text += rest;
}

std::optional<double> CsvRow::NumberIfAny(size_t column) const {
  const std::optional<std::string> plain = PlainNumber(Bare(column), dialect_.decimal_mark);
  return plain ? ParseNumber(*plain) : std::nullopt;
}

bool CsvRow::IsAmbiguous(size_t column) const {
  const std::optional<std::string> plain = PlainNumber(Bare(column), DecimalMark::kComma);
  return plain && ParseNumber(*plain) && !NumberIfAny(column);
}

double CsvRow::UnusualNumber(size_t column) const {
  if (column == kNoColumn) return kUnknown;
  const std::string_view cell = Bare(column);
  // Counts are whole, so one that was written as a float is complete once it has its ".0".
  if (IsDoubtful(column) && !cell.ends_with(".0")) {
    Flag(Flaw::kCutOffCell, cell);
    return kUnknown;
  }
  const std::optional<double> value = NumberIfAny(column);
  if (!value || *value < 0) {
    Flag(cell.empty() ? Flaw::kEmptyCell : Flaw::kUnreadableCell, cell);
    return kUnknown;
  }
  // No profiler writes a capital E.
  if (cell.find("E+") != std::string_view::npos) {
    const std::optional<Timestamp> digits = Time(column);
    if (digits && digits->resolution_ns > 1) Flag(Flaw::kRoundedValue, cell);
  }
  return *value;
}

std::optional<int64_t> CsvRow::Integer(size_t column) const {
  if (const int64_t value = ParseDigits(Raw(column)); value >= 0) return value;
  const std::optional<double> value = column == kNoColumn ? std::nullopt : NumberIfAny(column);
  if (!value || *value < 0 || *value >= 0x1p53 || *value != std::floor(*value)) return std::nullopt;
  return static_cast<int64_t>(*value);
}

std::optional<Timestamp> CsvRow::Time(size_t column) const {
  const std::string_view cell = Bare(column);
  if (const std::optional<int64_t> ns = ParseInteger(cell); ns >= 0) return Timestamp{*ns};
  const std::optional<std::string> plain = PlainNumber(cell, dialect_.decimal_mark);
  return plain ? ParseTimestamp(*plain) : std::nullopt;
}

}  // namespace ridge
