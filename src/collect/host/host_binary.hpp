#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct Elf;
struct Dwarf_CFI_s;

namespace ridge::collect {

// The registers that unwinding needs, as DWARF numbers them.
#if defined(__aarch64__)
inline constexpr int kFramePointer = 29, kReturnAddress = 30, kStackPointer = 31;
#else
inline constexpr int kFramePointer = 6, kStackPointer = 7, kReturnAddress = 16;
#endif

// How to get from a frame to its caller's. The default is that of code with a frame pointer.
struct UnwindRule {
  // The caller's stack pointer is this register plus the offset.
  int base_register = kFramePointer;
  int64_t base_offset = 16;
  // Where each is saved, from the caller's stack pointer; nothing if it is still in its register.
  std::optional<int64_t> return_address = -8;
  std::optional<int64_t> frame_pointer = -16;
  bool is_outermost = false;
};

// Why elfutils cannot be loaded; empty if it can.
const std::string& ElfutilsProblem();

// A program or library. One that cannot be read has no rules and no names.
class HostBinary {
 public:
  explicit HostBinary(const std::filesystem::path& path);

  // Both take offsets in the file. Those of the second must be ascending.
  [[nodiscard]] UnwindRule RuleAt(uint64_t offset) const;
  // Demangled; empty where no symbol covers the offset.
  [[nodiscard]] std::vector<std::string> FunctionsAt(std::span<const uint64_t> offsets) const;

 private:
  struct Segment {
    uint64_t offset = 0;
    uint64_t address = 0;
  };

  [[nodiscard]] uint64_t AddressOf(uint64_t offset) const;

  std::shared_ptr<Elf> elf_;
  std::shared_ptr<Dwarf_CFI_s> rules_;
  std::vector<Segment> segments_;
};

}  // namespace ridge::collect
