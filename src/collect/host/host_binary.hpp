#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct Elf;

namespace ridge::collect {

// Why elfutils cannot be loaded; empty if it can.
const std::string& ElfutilsProblem();

// A program or library. One that cannot be read has no names.
class HostBinary {
 public:
  explicit HostBinary(const std::filesystem::path& path);

  // How far from the first segment an offset in the file is loaded.
  [[nodiscard]] uint64_t DistanceOf(uint64_t offset) const {
    return AddressOf(offset) - first_address_;
  }
  // For ascending offsets. Demangled; empty where no symbol covers the offset.
  [[nodiscard]] std::vector<std::string> FunctionsAt(std::span<const uint64_t> offsets) const;

 private:
  struct Segment {
    uint64_t offset = 0;
    uint64_t address = 0;
  };

  [[nodiscard]] uint64_t AddressOf(uint64_t offset) const;

  std::shared_ptr<Elf> elf_;
  uint64_t first_address_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace ridge::collect
