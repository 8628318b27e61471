#include "cuda/cubin.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/elf_file.hpp"
#include "record/hash.hpp"

namespace ridge::collector::cuda {
namespace {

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
  const uint64_t module = session_.code_keeper.Hold(cubin);
  const std::lock_guard lock(mutex_);
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    const Elf64_Sym& symbol = symbols[i];
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & kIsKernel)) continue;
    Entry& entry = kernels_[record::Hash(name_of(symbol))];
    entry.code = {record::Hash(elf.Contents(symbol.st_shndx)), all_print || printers.contains(i)};
    if (std::ranges::count(entry.modules_to_keep, module) == 0)
      entry.modules_to_keep.push_back(module);
  }
}

Kernel& CodeIndex::KernelOf(std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  Entry& entry = kernels_[record::Hash(symbol)];
  Kernel& kernel = session_.selector.KernelOf(symbol, entry.code);
  for (const uint64_t module : std::exchange(entry.modules_to_keep, {})) {
    if (kernel.selected) session_.code_keeper.Keep(module, symbol);
  }
  return kernel;
}

bool HasSourceLines(std::string_view cubin) {
  const ElfFile elf(cubin);
  return !elf.Contents(elf.Find(".debug_line")).empty();
}

}  // namespace ridge::collector::cuda
