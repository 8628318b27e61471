#include "collect/host/host_binary.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collect {
namespace {

// Loaded on first use, so that Ridge starts as fast, and runs, without it.
struct Elfutils {
  const SharedLibrary library{{"libdw.so.1"}};

  template <typename Function>
  Function* Find(const char* name) const {
    Function* function = nullptr;
    library.Bind(name, function);
    return function;
  }
#define RIDGE_FUNCTION(name) decltype(::name)* const name = Find<decltype(::name)>(#name)
  RIDGE_FUNCTION(elf_version);
  RIDGE_FUNCTION(elf_begin);
  RIDGE_FUNCTION(elf_cntl);
  RIDGE_FUNCTION(elf_end);
  RIDGE_FUNCTION(elf_nextscn);
  RIDGE_FUNCTION(elf_getdata);
  RIDGE_FUNCTION(elf_strptr);
  RIDGE_FUNCTION(gelf_getphdr);
  RIDGE_FUNCTION(gelf_getshdr);
  RIDGE_FUNCTION(gelf_getsym);
  RIDGE_FUNCTION(dwelf_elf_gnu_build_id);
  RIDGE_FUNCTION(dwarf_getcfi_elf);
  RIDGE_FUNCTION(dwarf_cfi_end);
  RIDGE_FUNCTION(dwarf_cfi_addrframe);
  RIDGE_FUNCTION(dwarf_frame_cfa);
  RIDGE_FUNCTION(dwarf_frame_register);
#undef RIDGE_FUNCTION
};

const Elfutils& Api() {
  static const Elfutils kApi;
  return kApi;
}

std::shared_ptr<Elf> OpenElf(const std::filesystem::path& path) {
  std::error_code error;
  if (!ElfutilsProblem().empty() || !std::filesystem::is_regular_file(path, error)) return nullptr;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  Elf* elf = Api().elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  Api().elf_cntl(elf, ELF_C_FDREAD);
  close(descriptor);
  return {elf, Api().elf_end};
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
  return OpenElf(Format("/usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2)));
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

// Returns false if the register is lost, or saved in a way that needs more than a stack to read.
bool FindSaved(Dwarf_Frame* frame, int number, std::optional<int64_t>& offset) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  offset.reset();
  if (Api().dwarf_frame_register(frame, number, room.data(), &steps, &count) != 0) return false;
  if (count == 0) return steps == nullptr;
  if (count > 2 || steps[0].atom != DW_OP_call_frame_cfa) return false;
  if (count == 2 && steps[1].atom != DW_OP_plus_uconst) return false;
  offset = count == 2 ? static_cast<int64_t>(steps[1].number) : 0;
  return true;
}

}  // namespace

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

HostBinary::HostBinary(const std::filesystem::path& path) : elf_(OpenElf(path)) {
  if (!elf_) return;
  rules_.reset(Api().dwarf_getcfi_elf(elf_.get()), Api().dwarf_cfi_end);
  GElf_Phdr header;
  for (int i = 0; Api().gelf_getphdr(elf_.get(), i, &header); ++i) {
    if (header.p_type == PT_LOAD) segments_.push_back({header.p_offset, header.p_vaddr});
  }
}

uint64_t HostBinary::AddressOf(uint64_t offset) const {
  Segment around;
  for (const Segment& segment : segments_) {
    if (segment.offset <= offset && segment.offset >= around.offset) around = segment;
  }
  return offset - around.offset + around.address;
}

UnwindRule HostBinary::RuleAt(uint64_t offset) const {
  Dwarf_Frame* frame = nullptr;
  if (!rules_ || Api().dwarf_cfi_addrframe(rules_.get(), AddressOf(offset), &frame) != 0) return {};
  const std::unique_ptr<void, void (*)(void*)> owner(frame, std::free);
  Dwarf_Op* base = nullptr;
  size_t count = 0;
  if (Api().dwarf_frame_cfa(frame, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx) {
    return {};
  }
  UnwindRule rule{static_cast<int>(base->number), static_cast<int64_t>(base->number2)};
  rule.is_outermost = !FindSaved(frame, kReturnAddress, rule.return_address);
  FindSaved(frame, kFramePointer, rule.frame_pointer);
  return rule;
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
