#include "isa/nvidia/opcodes.hpp"

#include "isa/scan.hpp"

namespace ridge::isa::nvidia {
namespace {

// A name split at its first dot.
struct Name {
  explicit Name(std::string_view name) : base(TakeUntil(name, '.')), modifiers(name) {}

  [[nodiscard]] bool Is(Words bases) const { return IsAnyOf(base, bases); }
  [[nodiscard]] bool Has(Words wanted) const {
    for (std::string_view rest = modifiers; !rest.empty();) {
      if (IsAnyOf(TakeUntil(rest, '.'), wanted)) return true;
    }
    return false;
  }

  std::string_view base;
  std::string_view modifiers;
};

uint8_t AccessBytes(const Name& name) {
  if (name.Is({"LDSM", "STSM"})) return name.Has({"4"}) ? 16 : name.Has({"2"}) ? 8 : 4;
  if (name.Has({"256"})) return 32;
  if (name.Has({"128"})) return 16;
  if (name.Has({"64", "F64", "S64"})) return 8;
  if (name.Has({"U16", "S16"})) return 2;
  return name.Has({"U8", "S8"}) ? 1 : 4;
}

std::optional<Opcode> MemoryOpcode(const Name& name) {
  const bool is_atomic = name.Is({"ATOM", "ATOMG", "ATOMS", "RED", "REDG"});
  Operation operation{.trait = is_atomic ? Trait::kAtomic : Trait::kPlain};
  if (name.Is({"LDL", "STL"})) {
    operation.kind = Kind::kScratch;
  } else if (name.Is({"LDS", "STS", "LDSM", "STSM", "ATOMS"})) {
    operation.kind = Kind::kLds;
  } else if (name.Is({"LDC", "LDCU"})) {
    operation.kind = Kind::kConstant;
  } else if (is_atomic || name.Is({"LDG", "STG", "LD", "ST", "LDGSTS", "LDGDEPBAR", "TEX", "TLD",
                                   "TLD4", "SULD", "SUST", "UTMALDG", "UTMASTG", "UBLKCP"})) {
    operation.kind = Kind::kMemory;
  } else {
    return std::nullopt;
  }
  // Copies to shared memory load no register; the decoder finds what waits for them.
  operation.is_store = StartsWithAny(name.base, {"ST", "RED", "SUST"});
  operation.is_load = !operation.is_store && !name.Is({"LDGSTS"}) && !name.base.starts_with('U');
  const uint8_t bytes = AccessBytes(name);
  if (name.Is({"LDG", "STG", "LD", "ST", "LDS", "STS", "LDL", "STL"})) operation.bytes = bytes;
  const auto width = static_cast<uint8_t>((bytes + 3) / 4);
  return Opcode{.operation = operation,
                .has_result = operation.is_load,
                .widths = {width, width, width, width},
                .has_wide_address = name.Has({"E"})};
}

Opcode MatrixOpcode(const Name& name) {
  Opcode opcode{.operation = {.kind = Kind::kMatrix, .cycles = 16}};
  const std::string_view type = Before(After(name.modifiers, "."), ".");
  const uint8_t accumulators = type == "F16" ? 2 : 4;
  if (name.base.ends_with("GMMA")) {
    // "HGMMA.64x128x16.F32" spreads 64 rows of 128 results over four warps.
    const uint32_t columns = NumberAt<uint16_t>(After(name.modifiers, "x")).value_or(8);
    const auto width = static_cast<uint8_t>(columns * accumulators / 8);
    opcode.widths = {width, 4, width, width};
    opcode.operation.cycles = columns / 2;
  } else if (name.Is({"DMMA"})) {
    opcode.widths = {4, 2, 2, 4};
  } else {
    const bool is_half_depth =
        name.Is({"HMMA"}) ? name.Has({"1684"}) || (name.Has({"1688"}) && !name.Has({"TF32"}))
                          : name.Has({"16816"});
    const uint8_t columns = is_half_depth ? 1 : 2;
    opcode.widths = {accumulators, static_cast<uint8_t>(2 * columns), columns, accumulators};
  }
  return opcode;
}

Opcode ConversionOpcode(const Name& name) {
  const bool has_double = name.Has({"F64"});
  const bool has_long = name.Has({"S64", "U64"});
  Opcode opcode{.operation = {.trait = has_double ? Trait::kFp64 : Trait::kPlain}};
  if (name.Is({"I2F"}) && name.Has({"RP"})) opcode.operation.trait = Trait::kIntegerDivision;
  bool is_result_wide = name.Is({"F2I"}) ? has_long : has_double;
  bool is_source_wide = name.Is({"I2F"}) ? has_long : has_double;
  if (Contains(name.modifiers, "F64.F32")) {
    opcode.operation.trait = Trait::kWidening;
    is_source_wide = false;
  } else if (Contains(name.modifiers, "F32.F64")) {
    opcode.operation.trait = Trait::kNarrowing;
    is_result_wide = false;
  }
  opcode.widths[0] = is_result_wide ? 2 : 1;
  opcode.widths[1] = is_source_wide ? 2 : 1;
  return opcode;
}

std::optional<Operation> ControlOperation(const Name& name) {
  const auto branch = [](Flow flow) { return Operation{.kind = Kind::kBranch, .flow = flow}; };
  if (name.Is({"BRA", "JMP"})) return branch(Flow::kJump);
  if (name.Is({"BRX", "BRXU", "JMX"})) return branch(Flow::kIndirect);
  if (name.Is({"CALL", "CAL", "JCAL"})) return branch(Flow::kCall);
  if (name.Is({"EXIT", "RET"})) return branch(Flow::kEnd);
  if (name.Is({"BSSY", "BSYNC", "BREAK", "WARPSYNC", "SSY", "SYNC"})) return branch(Flow::kNext);
  if (name.Is({"BAR", "MEMBAR", "SYNCS"})) return Operation{.kind = Kind::kBarrier};
  if (name.Is({"DEPBAR", "WARPGROUP"})) return Operation{.kind = Kind::kWait};
  if (name.Is({"NOP"})) return Operation{.kind = Kind::kNop};
  return std::nullopt;
}

Opcode ArithmeticOpcode(const Name& name) {
  Opcode opcode{.has_result = !name.base.ends_with("SETP") && !name.Is({"FCHK"})};
  Operation& operation = opcode.operation;
  if (name.base.starts_with('U') || name.Is({"S2UR"})) {
    operation.kind = Kind::kScalar;
  } else if (name.Is({"DADD", "DMUL", "DFMA", "DSETP", "DMNMX"})) {
    operation.trait = Trait::kFp64;
    opcode.widths = {2, 2, 2, 2};
  } else if (name.Is({"FADD", "FMUL", "FFMA"})) {
    operation.trait = Trait::kFp32;
  } else if (name.Is({"FCHK"})) {
    operation.trait = Trait::kFloatDivision;
  } else if (name.Has({"RCP64H"})) {
    operation.trait = Trait::kFp64Division;
  } else if (name.Has({"WIDE"})) {
    opcode.widths = {2, 1, 1, 2};
  } else if (name.Is({"IMAD"}) && name.Has({"HI"})) {
    opcode.widths = {1, 1, 1, 2};
  } else if (name.Has({"64"}) || (name.Is({"CS2R"}) && !name.Has({"32"}))) {
    opcode.widths = {2, 2, 2, 2};
  }
  return opcode;
}

}  // namespace

Opcode OpcodeNamed(std::string_view text) {
  const Name name(text);
  if (const std::optional<Opcode> opcode = MemoryOpcode(name)) return *opcode;
  if (const auto operation = ControlOperation(name)) return {*operation, false};
  if (name.base.ends_with("MMA")) return MatrixOpcode(name);
  if (name.Is({"F2F", "F2I", "I2F", "FRND"})) return ConversionOpcode(name);
  return ArithmeticOpcode(name);
}

}  // namespace ridge::isa::nvidia
