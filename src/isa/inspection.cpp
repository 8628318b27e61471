#include "isa/inspection.hpp"

#include <algorithm>

#include "isa/rules.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa {
namespace {

// One more than the highest vector register that the code names, and the same for accumulation.
std::pair<uint32_t, uint32_t> RegistersNamed(std::span<const Operation> operations) {
  uint32_t vector_end = 0;
  uint32_t accumulation_end = kFirstAgpr;
  for (const Operation& operation : operations) {
    for (const RegisterRange& range : operation.Registers()) {
      uint32_t& end = range.first < kFirstAgpr ? vector_end : accumulation_end;
      end = std::max(end, range.End());
    }
  }
  return {vector_end, accumulation_end - kFirstAgpr};
}

// Works out the register figures that the input leaves out. Metadata has only the total, in which
// accumulation registers follow the others at a multiple of four; on gfx908 they are apart.
Resources Completed(Maker maker, const Function& function, std::span<const Operation> operations) {
  constexpr uint32_t kAgprAlignment = 4;
  Resources resources = function.resources;
  const auto [named_vgprs, named_agprs] = RegistersNamed(operations);
  const bool is_apart = function.arch == "gfx908";
  if (maker == Maker::kAmd && !resources.agpr) resources.agpr = named_agprs;
  const uint32_t agprs = resources.agpr.value_or(0);
  if (!resources.vgpr && resources.total_vgpr >= agprs) {
    const uint32_t most = *resources.total_vgpr - (is_apart ? 0 : agprs);
    const bool is_padded = is_apart ? most == agprs : named_vgprs + kAgprAlignment > most;
    resources.vgpr = agprs > 0 && is_padded ? std::min(most, named_vgprs) : most;
  } else if (!resources.vgpr) {
    resources.vgpr = named_vgprs;
    resources.are_registers_counted = true;
  }
  if (!resources.total_vgpr) {
    const uint32_t padding = agprs > 0 ? -*resources.vgpr % kAgprAlignment : 0;
    resources.total_vgpr =
        is_apart ? std::max(*resources.vgpr, agprs) : *resources.vgpr + padding + agprs;
  }
  return resources;
}

// NVIDIA has no instruction for a full wait, so there they are those that were found to be.
void CountFullWaits(Maker maker, std::span<const Operation> operations, Inspection& inspection) {
  Counts& counts = inspection.counts;
  if (maker == Maker::kAmd) {
    for (const Operation& operation : operations) {
      counts.vmem_full_waits += operation.allowed[amd::kMemoryQueue] == 0 ? 1 : 0;
      counts.lds_full_waits += operation.allowed[amd::kLdsQueue] == 0 ? 1 : 0;
    }
    return;
  }
  for (const Wait& wait : inspection.waits) {
    counts.vmem_full_waits += wait.is_full && wait.kind == Kind::kMemory ? 1 : 0;
    counts.lds_full_waits += wait.is_full && wait.kind == Kind::kLds ? 1 : 0;
  }
}

void CountInstructions(std::span<const Operation> operations, const ControlFlow& flow,
                       Inspection& inspection) {
  Counts& counts = inspection.counts;
  for (const Block& block : flow.blocks) {
    std::optional<uint32_t> nops;  // Since the block's last matrix instruction.
    for (const Operation& operation : operations.subspan(block.begin, block.end - block.begin)) {
      ++inspection.mix[static_cast<size_t>(operation.kind)];
      if (operation.is_spill) {
        ++(operation.is_store ? counts.spill_stores : counts.spill_loads);
      } else if (operation.kind == Kind::kScratch) {
        ++(operation.is_store ? counts.stack_stores : counts.stack_loads);
      }
      if (operation.kind == Kind::kNop && nops) ++*nops;
      if (operation.kind == Kind::kMatrix)
        counts.nops_between_matrix += std::exchange(nops, 0).value_or(0);
    }
  }
  counts.matrix = inspection.mix[static_cast<size_t>(Kind::kMatrix)];
}

}  // namespace

std::span<const Wait> Inspection::WaitsAt(InstructionIndex index) const {
  return {std::ranges::lower_bound(waits, index, {}, &Wait::instruction),
          std::ranges::upper_bound(waits, index, {}, &Wait::instruction)};
}

Inspection Inspect(const Module& module, const Function& function, const Device& chip) {
  const Maker maker = module.maker;
  std::vector<Operation> operations =
      maker == Maker::kAmd ? amd::Decode(function) : nvidia::Decode(function);
  Inspection inspection{.resources = Completed(maker, function, operations),
                        .are_spills_inferred = !ClassifyScratch(function, operations)};
  if (function.is_kernel) inspection.occupancy = OccupancyOf(inspection.resources, chip);

  inspection.has_dynamic_lds = inspection.resources.lds_bytes == 0 &&
                               std::ranges::any_of(operations, [](const Operation& operation) {
                                 return operation.kind == Kind::kLds && operation.is_store;
                               });

  const ControlFlow flow = FindControlFlow(operations);
  inspection.loops = flow.loops;
  const std::vector<uint16_t> live = LiveRegisters(operations, flow);
  inspection.steps.reserve(operations.size());
  for (const Block& block : flow.blocks) {
    for (InstructionIndex i = block.begin; i < block.end; ++i) {
      inspection.steps.push_back({operations[i].kind, operations[i].trait, live[i], block.loop});
      inspection.instructions_without_line += function.instructions[i].place == kNoPlace ? 1 : 0;
    }
  }
  inspection.waits = FindWaits(maker, operations, flow, inspection.steps);
  CountInstructions(operations, flow, inspection);
  CountFullWaits(maker, operations, inspection);
  inspection.findings = ApplyRules({module, function, operations, flow, inspection});
  return inspection;
}

}  // namespace ridge::isa
