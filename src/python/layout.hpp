#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// CPython's own structures, read without its help: from a thread that lacks the GIL, or from
// another process.
namespace ridge::python {

inline constexpr int kOldestMinor = 9;
inline constexpr int kNewestMinor = 14;

// Where the fields lie in a 64-bit build of 3.`minor` with a GIL, in bytes.
struct Layout {
  int minor = 0;
  // Of the runtime, and of an interpreter. From 3.13 on, the runtime says where they are, and
  // these are where it says so.
  uint16_t first_interpreter = 0, first_thread = 0;
  // Of a thread's state. In 3.11 and 3.12, `top` leads to a structure that has the frame.
  uint16_t pthread = 0, top = 0, frame_in_top = 0;
  // Of a frame. Before 3.11 it has no owner, and its instruction is a number.
  uint16_t previous = 0, code = 0, instruction = 0, owner = 0, first_local = 0;
  // Of a code object.
  uint16_t name = 0, file = 0, first_line = 0, line_table = 0, bytecode = 0;

  [[nodiscard]] bool HasFrameInTop() const { return minor == 11 || minor == 12; }
};

// Null for a version that is not known.
const Layout* LayoutOf(int minor);
// The note for such a version.
std::string UnknownVersionText(std::string_view version);

template <typename T = uint64_t>
T FieldAt(const char* bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes + offset, sizeof(T));
  return value;
}

// An interpreter's address space. What cannot be read is zeros.
class Memory {
 public:
  // This process's, for what the calling thread keeps alive.
  Memory() = default;
  // Any address is safe to ask for, in this process too.
  explicit Memory(int32_t pid) : pid_(pid) {}

  [[nodiscard]] std::string Bytes(uint64_t address, size_t size) const;
  [[nodiscard]] uint64_t Word(uint64_t address) const {
    return FieldAt(Bytes(address, 8).data(), 0);
  }

 private:
  int32_t pid_ = 0;
};

// Of a str, in UTF-8. Empty if it is none, or absurdly long.
std::string TextOf(const Layout& layout, const Memory& memory, uint64_t object);

}  // namespace ridge::python
