#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include <elf.h>

namespace ridge {

// As many `T` as fit in `bytes`, which need not be aligned.
template <typename T>
std::vector<T> ArrayOf(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
  return items;
}

// A view of a 64-bit ELF file. Whatever is missing or out of bounds reads as empty.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  [[nodiscard]] const Elf64_Ehdr& Header() const { return header_; }
  [[nodiscard]] const std::vector<Elf64_Shdr>& Sections() const { return sections_; }
  [[nodiscard]] bool HasAllSections() const {
    return !sections_.empty() && sections_.size() == header_.e_shnum;
  }
  // The index of the section, or one past the last.
  [[nodiscard]] size_t Find(std::string_view name) const;
  [[nodiscard]] std::string_view Contents(size_t section) const;
  [[nodiscard]] std::string_view Text(size_t section, uint64_t offset) const;

 private:
  std::string_view bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace ridge
