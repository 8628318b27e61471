#include "cuda/cubin.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <vector>

#include <elf.h>

#include "record/hash.hpp"

namespace ridge::collector::cuda {
namespace {

std::string_view Part(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : "";
}

template <typename T>
std::vector<T> ArrayOf(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
  return items;
}

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes) : bytes_(bytes) {
    const auto header = ArrayOf<Elf64_Ehdr>(bytes.substr(0, sizeof(Elf64_Ehdr)));
    if (header.empty() || !bytes.starts_with(ELFMAG) || bytes[EI_CLASS] != ELFCLASS64) return;
    sections_ =
        ArrayOf<Elf64_Shdr>(Part(bytes, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr)));
    section_names_ = header[0].e_shstrndx;
  }

  [[nodiscard]] std::string_view Contents(size_t section) const {
    if (section >= sections_.size()) return "";
    return Part(bytes_, sections_[section].sh_offset, sections_[section].sh_size);
  }

  // The index of the section, or one past the last.
  [[nodiscard]] size_t Find(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, [&](const Elf64_Shdr& section) {
      return Text(section_names_, section.sh_name);
    });
    return found - sections_.begin();
  }

  [[nodiscard]] std::string_view Text(size_t section, uint64_t offset) const {
    const std::string_view rest = Part(Contents(section), offset, std::string_view::npos);
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  size_t section_names_ = 0;
};

// An entry of the section .nv.callgraph: two indices into the symbol table.
struct Call {
  uint32_t caller;
  uint32_t callee;
};

std::set<uint32_t> WithCallers(uint32_t function, const std::vector<Call>& calls) {
  std::set<uint32_t> found = {function};
  for (size_t before = 0; before != found.size();) {
    before = found.size();
    for (const Call& call : calls) {
      if (found.contains(call.callee)) found.insert(call.caller);
    }
  }
  return found;
}

}  // namespace

void CodeIndex::AddModule(std::string_view cubin) {
  const ElfFile elf(cubin);
  const auto symbols = ArrayOf<Elf64_Sym>(elf.Contents(elf.Find(".symtab")));
  const size_t names = elf.Find(".strtab");
  const auto name_of = [&](const Elf64_Sym& symbol) { return elf.Text(names, symbol.st_name); };

  std::set<uint32_t> printers;
  if (const auto print = std::ranges::find(symbols, "vprintf", name_of); print != symbols.end()) {
    printers = WithCallers(print - symbols.begin(),
                           ArrayOf<Call>(elf.Contents(elf.Find(".nv.callgraph"))));
  }
  // If nothing is known to call it, anything may.
  const bool all_print = printers.size() == 1;

  constexpr unsigned char kIsKernel = 0x10;
  const std::lock_guard lock(mutex_);
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    const Elf64_Sym& symbol = symbols[i];
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & kIsKernel)) continue;
    kernels_[record::Hash(name_of(symbol))] = {record::Hash(elf.Contents(symbol.st_shndx)),
                                               all_print || printers.contains(i)};
  }
}

KernelCode CodeIndex::Find(std::string_view symbol) const {
  const std::lock_guard lock(mutex_);
  const auto found = kernels_.find(record::Hash(symbol));
  return found == kernels_.end() ? KernelCode{} : found->second;
}

}  // namespace ridge::collector::cuda
