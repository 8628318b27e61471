#pragma once

#include <cstdint>
#include <string>

#include "python/layout.hpp"

namespace ridge::python {

// All that these functions read of a frame, and of a code object.
inline constexpr size_t kFrameBytes = 112;
inline constexpr size_t kCodeBytes = 144;

struct Frame {
  uint64_t previous = 0;
  uint64_t code = 0;  // 0 in a frame that only marks a call from C.
  uint64_t instruction = 0;
};

// From 3.14 on, a frame's references have flags in their low bits.
inline uint64_t ObjectOf(uint64_t reference) { return reference & ~uint64_t{3}; }

inline Frame ParseFrame(const Layout& layout, const char* bytes) {
  constexpr char kFirstOwnerOfMarks = 3;
  const bool is_old = layout.minor < 11;
  const bool is_mark = !is_old && bytes[layout.owner] >= kFirstOwnerOfMarks;
  return {
      FieldAt(bytes, layout.previous), is_mark ? 0 : ObjectOf(FieldAt(bytes, layout.code)),
      is_old ? FieldAt<uint32_t>(bytes, layout.instruction) : FieldAt(bytes, layout.instruction)};
}

// Tells a frame's place from all others. The code's address is not enough, as it may be used again.
inline uint64_t PlaceKey(const Layout& layout, const Frame& frame, const char* code) {
  constexpr size_t kSerialAt = 92;  // From 3.12 on, each code object has a number of its own.
  const uint64_t serial = layout.minor >= 12 ? FieldAt<uint32_t>(code, kSerialAt) : 0;
  return (serial << 40) + frame.code * 3 + frame.instruction * 0x9e3779b97f4a7c15 +
         FieldAt(code, layout.name) * 0xc2b2ae3d27d4eb4f + (FieldAt(code, layout.file) << 17) +
         FieldAt(code, layout.line_table) * 0x165667b19e3779f9 +
         FieldAt<uint32_t>(code, layout.first_line);
}

struct Place {
  std::string function;  // With its class, from 3.11 on.
  std::string file;
  uint32_t line = 0;

  // From 3.13 on, it puts such a frame around a class's own __init__.
  [[nodiscard]] bool IsInterpreters() const { return file == "__init__"; }
};

Place PlaceOf(const Layout& layout, const Memory& memory, const Frame& frame);

}  // namespace ridge::python
