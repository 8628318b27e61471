#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/elf_file.hpp"

namespace ridge::collect {

// A program or library. One that cannot be read has no names.
class HostBinary {
 public:
  explicit HostBinary(const std::filesystem::path& path);

  // How far from the first segment an offset in the file is loaded.
  [[nodiscard]] uint64_t DistanceOf(uint64_t offset) const;
  // For ascending offsets. Demangled; empty where no symbol covers the offset.
  [[nodiscard]] std::vector<std::string> FunctionsAt(std::span<const uint64_t> offsets) const;

 private:
  [[nodiscard]] uint64_t AddressOf(uint64_t offset) const;
  [[nodiscard]] std::filesystem::path DebugFile() const;
  void FindFunctions(std::string_view table, std::span<const uint64_t> addresses,
                     std::vector<std::string>& names) const;

  std::shared_ptr<void> mapping_;
  ElfFile elf_{""};
  std::vector<Elf64_Phdr> segments_;
};

}  // namespace ridge::collect
