#include "cuda/code/conduct.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "base/elf_file.hpp"
#include "cuda/code/polling.hpp"

namespace ridge::collector::cuda {
namespace {

// Flags of a symbol's st_other.
constexpr unsigned char kIsManaged = 0x04;
constexpr unsigned char kIsKernel = 0x10;

// Indices into the symbol table.
using Functions = std::set<uint32_t>;

// The section .nv.callgraph: lists of pairs, each list after a pair that names it.
class CallGraph {
 public:
  explicit CallGraph(std::string_view section) {
    struct Pair {
      uint32_t first;
      int32_t second;
    };
    constexpr int32_t kAddressIsTaken = -2;
    constexpr int32_t kCallsPointer = -3;
    constexpr uint32_t kAnyPointer = 0;  // Symbol 0 is no function.
    int32_t list = 0;
    for (const auto [first, second] : ArrayOf<Pair>(section)) {
      if (second < 0) {
        list = second;
      } else if (list == kAddressIsTaken) {
        callers_.emplace(first, kAnyPointer);
      } else {
        callers_.emplace(list == kCallsPointer ? kAnyPointer : second, first);
      }
    }
  }

  [[nodiscard]] bool IsCalled(uint32_t function) const { return callers_.contains(function); }

  [[nodiscard]] Functions WithCallers(Functions functions) const {
    std::vector<uint32_t> unvisited(functions.begin(), functions.end());
    while (!unvisited.empty()) {
      auto [call, end] = callers_.equal_range(unvisited.back());
      unvisited.pop_back();
      for (; call != end; ++call) {
        if (functions.insert(call->second).second) unvisited.push_back(call->second);
      }
    }
    return functions;
  }

 private:
  std::multimap<uint32_t, uint32_t> callers_;
};

unsigned SmOf(const Elf64_Ehdr& header) {
  constexpr unsigned char kLastAbiWithSmInLowByte = 7;
  const bool is_old = header.e_ident[EI_ABIVERSION] <= kLastAbiWithSmInLowByte;
  return (is_old ? header.e_flags : header.e_flags >> 8) & 0xff;
}

Functions Pollers(const std::map<uint32_t, Polling>& functions, const CallGraph& calls) {
  Functions readers;
  for (const auto& [function, polling] : functions) {
    if (polling.reads_news) readers.insert(function);
  }
  readers = calls.WithCallers(std::move(readers));
  Functions pollers;
  for (const auto& [function, polling] : functions) {
    if (polling.polls || (polling.calls_in_loop && readers.contains(function)))
      pollers.insert(function);
  }
  return calls.WithCallers(std::move(pollers));
}

// The functions of `module` that call one of `imports`. If one has no known caller, all may.
Functions Users(const Functions& imports, const std::map<uint32_t, Polling>& module,
                const CallGraph& calls) {
  if (std::ranges::all_of(imports, [&](uint32_t import) { return calls.IsCalled(import); }))
    return calls.WithCallers(imports);
  Functions all;
  for (const auto& [function, polling] : module) all.insert(function);
  return all;
}

}  // namespace

ModuleFacts ReadModule(std::string_view cubin) {
  const ElfFile elf(cubin);
  const auto symbols = ArrayOf<Elf64_Sym>(elf.Contents(elf.Find(".symtab")));
  const size_t names = elf.Find(".strtab");

  ModuleFacts facts;
  std::map<uint32_t, Polling> functions;
  Functions imports;
  Functions runtime_imports;
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    const Elf64_Sym& symbol = symbols[i];
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) {
      facts.has_managed_variables |= (symbol.st_other & kIsManaged) != 0;
    } else if (symbol.st_shndx == SHN_UNDEF) {
      const std::string_view name = elf.Text(names, symbol.st_name);
      if (name == "__assertfail") continue;  // It ends the program.
      imports.insert(i);
      if (name != "vprintf" && name != "malloc" && name != "free") runtime_imports.insert(i);
    } else if (symbol.st_value == 0) {  // The others lie within their caller's section.
      functions[i] = FindPolling(elf.Contents(symbol.st_shndx), SmOf(elf.Header()));
    }
  }

  const CallGraph calls(elf.Contents(elf.Find(".nv.callgraph")));
  const Functions pollers = Pollers(functions, calls);
  const Functions importers = Users(imports, functions, calls);
  const Functions launchers = Users(runtime_imports, functions, calls);
  for (const auto& [i, polling] : functions) {
    if (!(symbols[i].st_other & kIsKernel)) continue;
    facts.kernels.push_back({elf.Text(names, symbols[i].st_name),
                             elf.Contents(symbols[i].st_shndx),
                             {pollers.contains(i), importers.contains(i), launchers.contains(i)}});
  }
  return facts;
}

}  // namespace ridge::collector::cuda
