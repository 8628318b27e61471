#include "base/elf_file.hpp"

#include <algorithm>

namespace ridge {
namespace {

std::string_view Part(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : "";
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
  if (bytes.size() < sizeof header_ || !bytes.starts_with(ELFMAG) || bytes[EI_CLASS] != ELFCLASS64)
    return;
  std::memcpy(&header_, bytes.data(), sizeof header_);
  sections_ =
      ArrayOf<Elf64_Shdr>(Part(bytes, header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)));
}

size_t ElfFile::Find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, [&](const Elf64_Shdr& section) {
    return Text(header_.e_shstrndx, section.sh_name);
  });
  return found - sections_.begin();
}

std::string_view ElfFile::Contents(size_t section) const {
  if (section >= sections_.size()) return "";
  return Part(bytes_, sections_[section].sh_offset, sections_[section].sh_size);
}

std::string_view ElfFile::Text(size_t section, uint64_t offset) const {
  const std::string_view rest = Part(Contents(section), offset, std::string_view::npos);
  return rest.substr(0, rest.find('\0'));
}

}  // namespace ridge
