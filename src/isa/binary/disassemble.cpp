#include "isa/binary/disassemble.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "base/elf_file.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "isa/binary/tools.hpp"
#include "isa/scan.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa {
namespace fs = std::filesystem;
namespace {

constexpr const char* kImageFile = "code.elf";
constexpr const char* kListFile = "list.txt";  // For what is too long for a command line.

struct Symbol {
  size_t index = 0;
  std::string_view name;
  Elf64_Sym entry{};

  [[nodiscard]] bool IsFunction() const { return ELF64_ST_TYPE(entry.st_info) == STT_FUNC; }
};

// In the order of their addresses. A stripped code object still has its dynamic symbols.
std::vector<Symbol> DefinedSymbols(const ElfFile& elf) {
  size_t table = elf.Find(".symtab");
  if (elf.Contents(table).empty()) table = elf.Find(".dynsym");
  std::vector<Symbol> symbols;
  size_t index = 0;
  for (const Elf64_Sym& entry : ArrayOf<Elf64_Sym>(elf.Contents(table))) {
    const Symbol symbol{index++, elf.Text(elf.Sections()[table].sh_link, entry.st_name), entry};
    if (!symbol.name.empty() && !elf.Contents(entry.st_shndx).empty()) symbols.push_back(symbol);
  }
  std::ranges::sort(symbols, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.entry.st_shndx, symbol.entry.st_value, !symbol.IsFunction());
  });
  return symbols;
}

std::string DisassembleCubin(const ElfFile& elf, const Wanted& wanted, const fs::path& folder) {
  constexpr unsigned char kIsKernel = 0x10;
  std::vector<std::string> indices;
  for (const Symbol& symbol : DefinedSymbols(elf)) {
    // A function at an offset lies within its caller's code, and is printed with that.
    if (!symbol.IsFunction() || symbol.entry.st_value != 0) continue;
    const bool is_callee = (symbol.entry.st_other & kIsKernel) == 0;
    if (wanted.function(symbol.name) || (is_callee && wanted.with_all_callees)) {
      indices.push_back(std::to_string(symbol.index));
    }
  }
  if (indices.empty()) return "";
  const fs::path nvdisasm = FindCudaTool("nvdisasm");
  try {
    return RunTool(nvdisasm, {"-gi", "-hex", "-fun", Join(indices, ","), kImageFile}, folder);
  } catch (const Error& error) {
    throw Error("{}; if the file is sound, use the nvdisasm of the CUDA version that built it",
                error.what());
  }
}

// The wanted functions with their descriptors, and the labels that hand-written code has in them.
std::string ObjdumpSelection(const ElfFile& elf, const Wanted& wanted) {
  const std::vector<Symbol> symbols = DefinedSymbols(elf);
  std::set<std::string_view> kernels;
  for (const Symbol& symbol : symbols) {
    if (symbol.name.ends_with(".kd")) kernels.insert(symbol.name.substr(0, symbol.name.size() - 3));
  }
  std::string options;
  bool is_wanted = false;
  for (const Symbol& symbol : symbols) {
    if ((elf.Sections()[symbol.entry.st_shndx].sh_flags & SHF_EXECINSTR) == 0) continue;
    const bool is_kernel = kernels.contains(symbol.name);
    if (is_kernel || symbol.IsFunction()) {
      is_wanted = wanted.function(symbol.name) || (!is_kernel && wanted.with_all_callees);
    }
    // A name must not be able to add options of its own.
    if (!is_wanted || symbol.name.find_first_of(" \t\r\n\v\f\"'\\,") != std::string_view::npos)
      continue;
    options += Format("--disassemble-symbols={}\n", symbol.name);
    if (is_kernel) options += Format("--disassemble-symbols={}.kd\n", symbol.name);
  }
  return options;
}

// Puts the calls that each instruction was inlined through before it, as compilers write them.
std::string WithCallers(std::string_view disassembly, const fs::path& symbolizer,
                        const fs::path& folder) {
  const auto address_in = [](std::string_view line) {
    return amd::IsInstruction(Strip(line)) ? NumberAt<uint64_t>(After(line, "// "), 16)
                                           : std::nullopt;
  };
  std::string addresses;
  for (std::string_view rest = disassembly; !rest.empty();) {
    if (const auto address = address_in(TakeUntil(rest, '\n')))
      addresses += Format("{:#x}\n", *address);
  }
  WriteFile(folder / kListFile, addresses);
  const std::string answers =
      RunTool(symbolizer, {"--inlines", "--functions=none", Format("--obj={}", kImageFile)}, folder,
              kListFile);

  std::string text;
  std::string_view unread = answers;
  std::string previous;
  while (!disassembly.empty()) {
    const std::string_view line = TakeUntil(disassembly, '\n');
    if (line.ends_with(">:")) previous.clear();
    if (address_in(line)) {
      std::vector<std::string> frames;
      for (std::string_view frame; !(frame = TakeUntil(unread, '\n')).empty();)
        frames.emplace_back(frame);
      const std::string place = Join(frames, " @[ ");
      if (std::exchange(previous, place) != place) text += Format("; {}\n", place);
    }
    text.append(line) += '\n';
  }
  return text;
}

std::string DisassembleWith(const fs::path& objdump, const ElfFile& elf, const Wanted& wanted,
                            const fs::path& folder) {
  std::string metadata;
  if (const fs::path readelf = LlvmToolBeside(objdump, "llvm-readelf"); !readelf.empty()) {
    metadata = RunTool(readelf, {"--file-header", "--notes", kImageFile}, folder);
    if (!wanted.arch(amd::ArchIn(Before(After(metadata, "Flags:"), "\n")))) return "";
  }
  // Addresses tell instructions apart only once the object is linked.
  const bool is_traceable =
      elf.Header().e_type != ET_REL && !elf.Contents(elf.Find(".debug_info")).empty();
  const fs::path symbolizer = is_traceable ? LlvmToolBeside(objdump, "llvm-symbolizer") : "";
  std::vector<std::string> arguments = {"--disassemble-all", Format("@{}", kListFile), kImageFile};
  if (symbolizer.empty()) arguments.emplace_back("--line-numbers");
  const std::string code = RunTool(objdump, arguments, folder);
  return metadata + (symbolizer.empty() ? code : WithCallers(code, symbolizer, folder));
}

// An LLVM that is older than the GPU fails, so each is tried in turn.
std::string DisassembleCodeObject(const ElfFile& elf, const Wanted& wanted,
                                  const fs::path& folder) {
  const std::string selection = ObjdumpSelection(elf, wanted);
  if (selection.empty()) return "";
  std::string failure;
  for (const fs::path& objdump : FindObjdumps()) {
    try {
      WriteFile(folder / kListFile, selection);
      return DisassembleWith(objdump, elf, wanted, folder);
    } catch (const Error& error) {
      if (failure.empty()) failure = error.what();
    }
  }
  throw Error(
      "{}; if the file is sound, use an llvm-objdump as new as its compiler, such as that of ROCm "
      "or llvm-22",
      failure);
}

}  // namespace

std::string Disassemble(std::string_view image, const Wanted& wanted) {
  const ElfFile elf(image);
  if (!elf.HasAllSections()) throw Error("the code is cut off, or is not a 64-bit ELF file");
  const TemporaryFolder folder;
  WriteFile(folder.Path() / kImageFile, image);
  return elf.Header().e_machine == EM_CUDA ? DisassembleCubin(elf, wanted, folder.Path())
                                           : DisassembleCodeObject(elf, wanted, folder.Path());
}

bool HasSourceLines(std::string_view image) {
  const ElfFile elf(image);
  return !elf.Contents(elf.Find(".debug_line")).empty();
}

}  // namespace ridge::isa
