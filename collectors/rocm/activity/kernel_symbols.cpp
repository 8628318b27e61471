#include "rocm/activity/kernel_symbols.hpp"

#include "base/elf_file.hpp"
#include "record/hash.hpp"

namespace ridge::collector::rocm {

record::Shape KernelSymbol::ShapeOf(const abi::DispatchInfo& dispatch) const {
  const auto groups = [](uint64_t work_items, uint32_t size) {
    return static_cast<uint32_t>(size == 0 ? 0 : (work_items + size - 1) / size);
  };
  const abi::Dim3& grid = dispatch.grid_size;
  record::Shape shape = registers;
  shape.block_x = dispatch.workgroup_size.x;
  shape.block_y = dispatch.workgroup_size.y;
  shape.block_z = dispatch.workgroup_size.z;
  shape.grid_x = groups(grid.x, shape.block_x);
  shape.grid_y = groups(grid.y, shape.block_y);
  shape.grid_z = groups(grid.z, shape.block_z);
  shape.work_items = uint64_t{grid.x} * grid.y * grid.z;
  shape.shared_bytes = dispatch.group_segment_size;
  shape.local_bytes = dispatch.private_segment_size;
  return shape;
}

KernelSymbols::CodeHashes KernelSymbols::HashFunctions(std::string_view image) {
  CodeHashes hashes;
  const ElfFile elf(image);
  const std::vector<Elf64_Shdr>& sections = elf.Sections();
  for (size_t table = 0; table < sections.size(); ++table) {
    if (sections[table].sh_type != SHT_DYNSYM) continue;
    for (const Elf64_Sym& symbol : ArrayOf<Elf64_Sym>(elf.Contents(table))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx >= sections.size()) continue;
      const std::string_view text = elf.Contents(symbol.st_shndx);
      const uint64_t offset = symbol.st_value - sections[symbol.st_shndx].sh_addr;
      if (offset >= text.size()) continue;
      hashes.emplace(elf.Text(sections[table].sh_link, symbol.st_name),
                     record::Hash(text.substr(offset, symbol.st_size)));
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
    if (keeper_ && loads && object.storage_type == abi::kStorageInMemory && object.memory_base) {
      const std::string_view image(object.memory_base, object.memory_size);
      code_objects_[object.code_object_id] = {keeper_->Hold(image), HashFunctions(image)};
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
  CodeObject& object = code_objects_[symbol.code_object_id];
  const auto hash = object.hashes.extract(name);
  symbols_[symbol.kernel_id] = std::make_shared<KernelSymbol>(
      KernelSymbol{.name = std::move(name),
                   .code_hash = hash ? hash.mapped() : 0,
                   .code_object = object.id,
                   .registers = {.registers = symbol.arch_vgpr_count,
                                 .scalar_registers = symbol.sgpr_count,
                                 .accumulation_registers = symbol.accum_vgpr_count}});
}

std::shared_ptr<const KernelSymbol> KernelSymbols::Find(uint64_t kernel_id) {
  const std::lock_guard lock(mutex_);
  const auto found = symbols_.find(kernel_id);
  return found == symbols_.end() ? nullptr : found->second;
}

}  // namespace ridge::collector::rocm
