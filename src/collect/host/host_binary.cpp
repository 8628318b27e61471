#include "collect/host/host_binary.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/format.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collect {

HostBinary::HostBinary(const std::filesystem::path& path) {
  std::error_code error;
  const size_t size = std::filesystem::file_size(path, error);  // Only a regular file has one.
  const int descriptor = error ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) return;
  mapping_.reset(memory, [size](void* mapped) { munmap(mapped, size); });
  const std::string_view bytes(static_cast<char*>(memory), size);
  elf_ = ElfFile(bytes);
  segments_ = ArrayOf<Elf64_Phdr>(bytes.substr(std::min<size_t>(elf_.Header().e_phoff, size),
                                               elf_.Header().e_phnum * sizeof(Elf64_Phdr)));
  std::erase_if(segments_, [](const Elf64_Phdr& segment) { return segment.p_type != PT_LOAD; });
}

uint64_t HostBinary::AddressOf(uint64_t offset) const {
  Elf64_Phdr around{};
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_offset <= offset && segment.p_offset >= around.p_offset) around = segment;
  }
  return offset - around.p_offset + around.p_vaddr;
}

uint64_t HostBinary::DistanceOf(uint64_t offset) const {
  return AddressOf(offset) - (segments_.empty() ? 0 : segments_[0].p_vaddr & -segments_[0].p_align);
}

uint64_t HostBinary::EndAddress() const {
  return segments_.empty() ? 0 : segments_.back().p_vaddr + segments_.back().p_memsz;
}

std::optional<Elf64_Sym> HostBinary::Exported(std::string_view name) const {
  const size_t section = elf_.Find(".dynsym");
  for (const Elf64_Sym& symbol : ArrayOf<Elf64_Sym>(elf_.Contents(section))) {
    if (symbol.st_shndx != SHN_UNDEF &&
        elf_.Text(elf_.Sections()[section].sh_link, symbol.st_name) == name)
      return symbol;
  }
  return std::nullopt;
}

std::filesystem::path HostBinary::DebugFile() const {
  constexpr size_t kIdAt = sizeof(Elf64_Nhdr) + sizeof "GNU";
  const std::string_view note = elf_.Contents(elf_.Find(".note.gnu.build-id"));
  if (note.size() < kIdAt + 2) return {};
  std::string id;
  for (const char byte : note.substr(kIdAt)) id += Format("{:02x}", static_cast<uint8_t>(byte));
  return Format("/usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2));
}

// One pass over a table of symbols, which may have a million, for all addresses at once.
void HostBinary::FindFunctions(std::string_view table, std::span<const uint64_t> addresses,
                               std::vector<std::string>& names) const {
  const size_t section = elf_.Find(table);
  for (const Elf64_Sym& symbol : ArrayOf<Elf64_Sym>(elf_.Contents(section))) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    for (auto at = std::ranges::lower_bound(addresses, symbol.st_value);
         at != addresses.end() && *at - symbol.st_value < symbol.st_size; ++at) {
      std::string& name = names[at - addresses.begin()];
      // As in "memcpy@@GLIBC_2.14".
      const std::string_view versioned =
          elf_.Text(elf_.Sections()[section].sh_link, symbol.st_name);
      if (name.empty()) name = KernelNameFromSymbol(versioned.substr(0, versioned.find('@')));
    }
  }
}

std::vector<std::string> HostBinary::FunctionsAt(std::span<const uint64_t> addresses) const {
  std::vector<std::string> names(addresses.size());
  FindFunctions(".dynsym", addresses, names);
  FindFunctions(".symtab", addresses, names);
  HostBinary(DebugFile()).FindFunctions(".symtab", addresses, names);
  return names;
}

}  // namespace ridge::collect
