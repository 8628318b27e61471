#include "python/frames.hpp"

#include <algorithm>
#include <string_view>

// Each of the three forms of a line table gives how many lines after the function's first the
// instruction at `offset`, in bytes, is.
namespace ridge::python {
namespace {

// In 3.9, a pair of bytes steps to the next line's first instruction.
int64_t LinesByStarts(std::string_view table, int64_t offset) {
  int64_t lines = 0;
  for (; table.size() >= 2 && (offset -= static_cast<uint8_t>(table[0])) >= 0;
       table.remove_prefix(2)) {
    lines += static_cast<int8_t>(table[1]);
  }
  return lines;
}

// In 3.10, a pair has a stretch's length and the step to its line.
int64_t LinesByStretches(std::string_view table, int64_t offset) {
  constexpr int8_t kNoLine = -128;
  int64_t lines = 0;
  for (; table.size() >= 2 && offset >= 0; table.remove_prefix(2)) {
    if (static_cast<int8_t>(table[1]) != kNoLine) lines += static_cast<int8_t>(table[1]);
    offset -= static_cast<uint8_t>(table[0]);
  }
  return lines;
}

int64_t SignedVarint(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 6); ++i) {
    value |= static_cast<uint64_t>(bytes[i] & 63) << (6 * i);
    if (!(bytes[i] & 64)) break;
  }
  return static_cast<int64_t>(value >> 1) * (value & 1 ? -1 : 1);
}

// Later, an entry starts at each byte with the top bit set, which has its form and its length.
int64_t LinesByLocations(std::string_view table, int64_t offset) {
  constexpr int kSameLine = 10, kNoColumns = 13, kLong = 14;
  int64_t lines = 0;
  for (size_t i = 0; i < table.size() && offset >= 0; ++i) {
    if (!(table[i] & 128)) continue;
    const int form = table[i] >> 3 & 15;
    if (form == kNoColumns || form == kLong) lines += SignedVarint(table.substr(i + 1));
    if (form > kSameLine && form < kNoColumns) lines += form - kSameLine;
    offset -= int64_t{2} * ((table[i] & 7) + 1);
  }
  return lines;
}

}  // namespace

Place PlaceOf(const Layout& layout, const Memory& memory, const Frame& frame) {
  constexpr uint64_t kLongestTable = 1 << 22;
  const std::string code = memory.Bytes(frame.code, kCodeBytes);
  const uint64_t bytes = FieldAt(code.data(), layout.line_table);
  const std::string table =
      memory.Bytes(bytes + 32, std::min(memory.Word(bytes + 16), kLongestTable));
  const int64_t number = static_cast<int32_t>(frame.instruction);
  const auto offset = static_cast<int64_t>(frame.instruction - frame.code - layout.bytecode);
  const int64_t lines = layout.minor == 9    ? LinesByStarts(table, number)
                        : layout.minor == 10 ? LinesByStretches(table, 2 * number)
                                             : LinesByLocations(table, offset);
  return {TextOf(layout, memory, FieldAt(code.data(), layout.name)),
          TextOf(layout, memory, FieldAt(code.data(), layout.file)),
          static_cast<uint32_t>(FieldAt<int32_t>(code.data(), layout.first_line) + lines)};
}

}  // namespace ridge::python
