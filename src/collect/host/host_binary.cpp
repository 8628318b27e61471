#include "collect/host/host_binary.hpp"

#include <algorithm>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "collect/host/elfutils.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collect {
namespace {

const Elfutils& Api() { return Elfutils::Get(); }

std::shared_ptr<Elf> Share(Elf* elf) {
  return elf ? std::shared_ptr<Elf>(elf, Api().elf_end) : nullptr;
}

// Where distributions install the symbols that they strip.
std::shared_ptr<Elf> OpenDebugFile(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = Api().dwelf_elf_gnu_build_id(elf, &bytes);
  if (size < 2) return nullptr;
  std::string id;
  for (const uint8_t byte : std::span(static_cast<const uint8_t*>(bytes), size)) {
    id += Format("{:02x}", byte);
  }
  return Share(
      OpenElf(Format("/usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2))));
}

// One pass over a table of symbols, which may have a million, for all addresses at once.
void FindFunctions(Elf* elf, uint32_t table_type, std::span<const uint64_t> addresses,
                   std::vector<std::string>& names) {
  for (Elf_Scn* section = nullptr; elf && (section = Api().elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!Api().gelf_getshdr(section, &header) || header.sh_type != table_type) continue;
    Elf_Data* table = Api().elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; Api().gelf_getsym(table, i, &symbol); ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      for (auto at = std::ranges::lower_bound(addresses, symbol.st_value);
           at != addresses.end() && *at - symbol.st_value < symbol.st_size; ++at) {
        std::string& name = names[at - addresses.begin()];
        const char* text = Api().elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!text || !name.empty()) continue;
        const std::string_view versioned = text;  // As in "memcpy@@GLIBC_2.14".
        name = KernelNameFromSymbol(versioned.substr(0, versioned.find('@')));
      }
    }
  }
}

}  // namespace

const Elfutils& Elfutils::Get() {
  static const Elfutils kApi;
  return kApi;
}

Elf* OpenElf(const std::filesystem::path& path) {
  std::error_code error;
  if (!ElfutilsProblem().empty() || !std::filesystem::is_regular_file(path, error)) return nullptr;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  Elf* elf = Api().elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  Api().elf_cntl(elf, ELF_C_FDREAD);
  close(descriptor);
  return elf;
}

const std::string& ElfutilsProblem() {
  static const std::string kProblem = []() -> std::string {
    try {
      Api().elf_version(EV_CURRENT);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }();
  return kProblem;
}

HostBinary::HostBinary(const std::filesystem::path& path) : elf_(Share(OpenElf(path))) {
  if (!elf_) return;
  GElf_Phdr header;
  for (int i = 0; Api().gelf_getphdr(elf_.get(), i, &header); ++i) {
    if (header.p_type != PT_LOAD) continue;
    if (segments_.empty()) first_address_ = header.p_vaddr & -header.p_align;
    segments_.push_back({header.p_offset, header.p_vaddr});
  }
}

uint64_t HostBinary::AddressOf(uint64_t offset) const {
  Segment around;
  for (const Segment& segment : segments_) {
    if (segment.offset <= offset && segment.offset >= around.offset) around = segment;
  }
  return offset - around.offset + around.address;
}

std::vector<std::string> HostBinary::FunctionsAt(std::span<const uint64_t> offsets) const {
  std::vector<std::string> names(offsets.size());
  if (!elf_) return names;
  std::vector<uint64_t> addresses;
  for (const uint64_t offset : offsets) addresses.push_back(AddressOf(offset));
  FindFunctions(elf_.get(), SHT_DYNSYM, addresses, names);
  FindFunctions(elf_.get(), SHT_SYMTAB, addresses, names);
  FindFunctions(OpenDebugFile(elf_.get()).get(), SHT_SYMTAB, addresses, names);
  return names;
}

}  // namespace ridge::collect
