#include "isa/amd/opcodes.hpp"

#include "isa/scan.hpp"

namespace ridge::isa::amd {
namespace {

// From "dwordx2", "ushort", "b128" or "u8" at the end of the name.
uint8_t AccessBytes(std::string_view name) {
  if (ContainsAny(name, {"read2", "write2", "2addr", "_tr", "format", "_lds", "permute"})) return 0;
  name = Before(name, "_d16");
  std::string_view type = name.substr(name.rfind('_') + 1);
  if (TakePrefix(type, "dword")) return 4 * NumberAt<uint8_t>(After(type, "x")).value_or(1);
  if (type.ends_with("short")) return 2;
  if (type.ends_with("byte")) return 1;
  return type.empty() ? 0 : NumberAt<uint8_t>(type.substr(1)).value_or(0) / 8;
}

// Typical of each size of result: the real figure also depends on the type and the chip.
uint16_t MatrixCycles(std::string_view name) {
  if (Contains(name, "_4x4x")) return 8;
  return Contains(name, "_32x32x") || Contains(name, "wmma") ? 32 : 16;
}

Trait VectorTrait(std::string_view name) {
  if (name.starts_with("v_cvt_f64_f32")) return Trait::kWidening;
  if (name.starts_with("v_cvt_f32_f64")) return Trait::kNarrowing;
  if (name.starts_with("v_div_fixup_f64")) return Trait::kFp64Division;
  if (name.starts_with("v_div_fixup")) return Trait::kFloatDivision;
  if (name.starts_with("v_rcp_iflag")) return Trait::kIntegerDivision;
  if (name.starts_with("v_writelane")) return Trait::kLaneWrite;
  if (name.starts_with("v_readlane")) return Trait::kLaneRead;
  if (Contains(name, "_f64")) return Trait::kFp64;
  return Contains(name, "_f32") && !name.starts_with("v_cvt") ? Trait::kFp32 : Trait::kPlain;
}

Opcode VectorOpcode(std::string_view name) {
  Opcode opcode{.writes_first = !name.starts_with("v_cmp"),
                .merges = ContainsAny(name, {"mac_", "c_f32_", "c_i32_", "writelane", "swap",
                                             "_dpp", "_mixlo", "_mixhi", "_permlane"})};
  if (StartsWithAny(name, {"v_mfma", "v_smfmac", "v_wmma", "v_swmmac"}) &&
      !name.starts_with("v_mfma_ld_scale")) {
    opcode.operation = {.kind = Kind::kMatrix, .cycles = MatrixCycles(name)};
  } else {
    opcode.operation.trait = VectorTrait(name);
  }
  return opcode;
}

Operation ScalarOperation(std::string_view name) {
  if (name == "s_nop") return {.kind = Kind::kNop};
  if (name.starts_with("s_wait")) return {.kind = Kind::kWait, .cycles = 0};
  if (StartsWithAny(name, {"s_delay_alu", "s_clause"})) return {.kind = Kind::kScalar, .cycles = 0};
  if (name.starts_with("s_barrier")) return {.kind = Kind::kBarrier};
  if (StartsWithAny(name, {"s_load", "s_buffer_load"})) {
    return {.kind = Kind::kConstant, .is_load = true};
  }
  const auto branch = [](Flow flow) { return Operation{.kind = Kind::kBranch, .flow = flow}; };
  if (name == "s_branch") return branch(Flow::kJump);
  if (name.starts_with("s_cbranch")) return branch(Flow::kFork);
  if (StartsWithAny(name, {"s_swappc", "s_swap_pc", "s_call"})) return branch(Flow::kCall);
  if (StartsWithAny(name, {"s_endpgm", "s_setpc", "s_set_pc"})) return branch(Flow::kEnd);
  return {.kind = Kind::kScalar};
}

Opcode MemoryOpcode(std::string_view name) {
  const bool is_lds = name.starts_with("ds_") || name.starts_with("lds_");
  const bool is_atomic = Contains(name, "atomic") || Contains(name, "_rtn");
  Operation operation{.kind = is_lds                         ? Kind::kLds
                              : name.starts_with("scratch_") ? Kind::kScratch
                                                             : Kind::kMemory,
                      .trait = is_atomic ? Trait::kAtomic : Trait::kPlain,
                      .is_load = ContainsAny(name, {"_load", "_read", "_rtn", "permute", "swizzle",
                                                    "_sample", "_gather"})};
  // Other instructions of these families manage caches.
  operation.is_store = !operation.is_load && (is_lds || is_atomic || Contains(name, "_store"));
  if (!is_atomic && !Contains(name, "swizzle")) operation.bytes = AccessBytes(name);
  return {.operation = operation,
          .writes_first = operation.is_load && !Contains(name, "_lds"),
          .merges = Contains(name, "_d16")};
}

}  // namespace

Opcode OpcodeNamed(std::string_view name) {
  if (name.starts_with("v_")) return VectorOpcode(name);
  if (name.starts_with("s_")) return {ScalarOperation(name)};
  return MemoryOpcode(name);
}

}  // namespace ridge::isa::amd
