#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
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
  // Addresses are those of the file, wherever it is loaded.
  [[nodiscard]] uint64_t AddressOf(uint64_t offset) const;
  [[nodiscard]] uint64_t EndAddress() const;
  // For ascending addresses. Demangled; empty where no symbol covers one.
  [[nodiscard]] std::vector<std::string> FunctionsAt(std::span<const uint64_t> addresses) const;
  [[nodiscard]] std::optional<Elf64_Sym> Exported(std::string_view name) const;

  [[nodiscard]] bool HasLines() const { return !elf_.Contents(elf_.Find(".debug_line")).empty(); }
  // Where distributions install the symbols that they strip.
  [[nodiscard]] std::filesystem::path DebugFile() const;

 private:
  void FindFunctions(std::string_view table, std::span<const uint64_t> addresses,
                     std::vector<std::string>& names) const;

  std::shared_ptr<void> mapping_;
  ElfFile elf_{""};
  std::vector<Elf64_Phdr> segments_;
};

}  // namespace ridge::collect
