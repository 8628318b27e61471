#include "rocm/kernel_symbols.hpp"

#include <cstring>

#include <elf.h>

#include "record/hash.hpp"

namespace ridge::collector::rocm {
namespace {

// Empty where the range is not wholly inside.
std::string_view Part(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size) : "";
}

// Zeros where it is not wholly inside.
template <typename T>
T ValueAt(std::string_view bytes, uint64_t offset) {
  T value{};
  const std::string_view part = Part(bytes, offset, sizeof value);
  std::memcpy(&value, part.data(), part.size());
  return value;
}

}  // namespace

KernelSymbols::CodeHashes KernelSymbols::HashFunctions(std::string_view image) {
  CodeHashes hashes;
  if (!image.starts_with(ELFMAG)) return hashes;
  const auto header = ValueAt<Elf64_Ehdr>(image, 0);
  const auto section = [&](size_t index) {
    return ValueAt<Elf64_Shdr>(image, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto contents = [&](const Elf64_Shdr& of) { return Part(image, of.sh_offset, of.sh_size); };
  for (size_t i = 0; i < header.e_shnum; ++i) {
    if (section(i).sh_type != SHT_DYNSYM) continue;
    const std::string_view table = contents(section(i));
    const std::string_view names = contents(section(section(i).sh_link));
    for (size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Sym)) {
      const auto symbol = ValueAt<Elf64_Sym>(table, offset);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_name >= names.size()) continue;
      const Elf64_Shdr text = section(symbol.st_shndx);
      const std::string_view code =
          Part(contents(text), symbol.st_value - text.sh_addr, symbol.st_size);
      const std::string_view name = names.substr(symbol.st_name);
      if (!code.empty()) hashes.emplace(name.substr(0, name.find('\0')), record::Hash(code));
    }
  }
  return hashes;
}

void KernelSymbols::OnCodeObject(const abi::TracingRecord& record) {
  const bool loads = record.phase == abi::Phase::kEnter;
  const std::lock_guard lock(mutex_);
  if (record.operation == abi::kCodeObjectLoad) {
    const auto& object = *static_cast<const abi::CodeObject*>(record.payload);
    code_objects_.erase(object.code_object_id);
    // The image need not outlive this call.
    if (loads && object.storage_type == abi::kStorageInMemory && object.memory_base) {
      code_objects_[object.code_object_id] =
          HashFunctions({object.memory_base, object.memory_size});
    }
  } else if (record.operation == abi::kKernelSymbolRegister) {
    const auto& symbol = *static_cast<const abi::KernelSymbol*>(record.payload);
    symbols_.erase(symbol.kernel_id);
    if (loads && symbol.kernel_name) Register(symbol);
  }
}

void KernelSymbols::Register(const abi::KernelSymbol& symbol) {
  constexpr std::string_view kDescriptorSuffix = ".kd";
  std::string name = symbol.kernel_name;
  if (name.ends_with(kDescriptorSuffix)) name.resize(name.size() - kDescriptorSuffix.size());
  const auto hash = code_objects_[symbol.code_object_id].extract(name);
  symbols_[symbol.kernel_id] = {std::move(name),
                                {.hash = hash ? hash.mapped() : 0},
                                {.shape = {.registers = symbol.arch_vgpr_count,
                                           .scalar_registers = symbol.sgpr_count,
                                           .accumulation_registers = symbol.accum_vgpr_count}}};
}

std::optional<KernelSymbols::Facts> KernelSymbols::Find(uint64_t kernel_id) {
  const std::lock_guard lock(mutex_);
  const auto found = symbols_.find(kernel_id);
  if (found == symbols_.end()) return std::nullopt;
  Symbol& symbol = found->second;
  if (!symbol.facts.kernel) symbol.facts.kernel = &selector_.KernelOf(symbol.name, symbol.code);
  return symbol.facts;
}

}  // namespace ridge::collector::rocm
