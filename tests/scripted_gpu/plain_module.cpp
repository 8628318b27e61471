#include <array>
#include <cstddef>
#include <cstring>

#include <elf.h>

#include "gpu.hpp"

namespace scripted {

// Synthetic, with only what the collector reads.
std::string PlainModule(const std::string& kernel) {
  struct Image {
    Elf64_Ehdr header{};
    std::array<Elf64_Shdr, 4> sections{};
    std::array<Elf64_Sym, 2> symbols{};
    std::array<uint64_t, 2> code = {0x794d, 0x3800000};  // EXIT
  } image;
  using namespace std::string_literals;
  const std::string names = "\0.strtab\0.symtab\0"s + kernel + '\0';
  std::memcpy(image.header.e_ident, ELFMAG, SELFMAG);
  image.header.e_ident[EI_CLASS] = ELFCLASS64;
  image.header.e_flags = 90;
  image.header.e_shoff = offsetof(Image, sections);
  image.header.e_shentsize = sizeof(Elf64_Shdr);
  image.header.e_shnum = image.sections.size();
  image.header.e_shstrndx = 1;
  const auto section = [](uint32_t name, size_t offset, size_t size) {
    return Elf64_Shdr{
        .sh_name = name, .sh_type = SHT_PROGBITS, .sh_offset = offset, .sh_size = size};
  };
  image.sections[1] = section(1, sizeof image, names.size());
  image.sections[2] = section(9, offsetof(Image, symbols), sizeof image.symbols);
  image.sections[3] = section(0, offsetof(Image, code), sizeof image.code);
  constexpr unsigned char kIsKernel = 0x10;
  image.symbols[1] = {.st_name = 17, .st_info = STT_FUNC, .st_other = kIsKernel, .st_shndx = 3};
  return std::string(reinterpret_cast<const char*>(&image), sizeof image) + names;
}

}  // namespace scripted
