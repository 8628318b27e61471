#include <algorithm>
#include <functional>

#include "base/format.hpp"
#include "isa/amd/opcodes.hpp"
#include "isa/scan.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa::amd {
namespace {

constexpr uint8_t kConstantQueue = 2;  // kmcnt, which RDNA 4 splits from the LDS counter.

// Takes "7" or "[4:7]": the first register and how many there are.
std::optional<std::pair<uint32_t, uint32_t>> TakeRange(std::string_view& text) {
  const bool is_list = TakePrefix(text, "[");
  const std::optional<uint32_t> first = TakeNumber<uint16_t>(text);
  if (!first) return std::nullopt;
  const uint32_t last = is_list && TakePrefix(text, ":") ? TakeNumber(text).value_or(0) : *first;
  if (last < *first) return std::nullopt;
  return std::pair(*first, last - *first + 1);
}

void AddRegisters(std::string_view operands, const Opcode& opcode, Operation& operation) {
  bool is_result = opcode.writes_first;
  for (char previous = ' '; !operands.empty();) {
    const char letter = operands.front();
    operands.remove_prefix(1);
    const bool starts_name = !IsNameCharacter(std::exchange(previous, letter));
    if (letter == ',') is_result = false;
    if ((letter != 'v' && letter != 'a') || !starts_name) continue;
    TakePrefix(operands, "cc");  // "acc0" is another spelling of "a0".
    const auto range = TakeRange(operands);
    if (!range) continue;
    const bool is_half = operands.starts_with('.');
    operation.AddRegisters(range->first + (letter == 'a' ? kFirstAgpr : 0), range->second,
                           !is_result || opcode.merges || is_half, is_result);
  }
}

void ReadWait(std::string_view name, std::string_view operands, Operation& operation) {
  if (name == "s_waitcnt") {
    if (NumberAt(operands) == 0) operands = "vmcnt(0) lgkmcnt(0)";
    if (const auto left = NumberAt(After(operands, "vmcnt(")))
      operation.WaitFor(kMemoryQueue, *left);
    if (const auto left = NumberAt(After(operands, "lgkmcnt(")))
      operation.WaitFor(kLdsQueue, *left);
    return;
  }
  const std::optional<uint32_t> left = NumberAt(operands);
  if (!left || !TakePrefix(name, "s_wait_")) return;
  // An instruction that names two counters has a byte for each.
  const bool is_pair = Contains(name, "_");
  if (name.starts_with("loadcnt")) operation.WaitFor(kMemoryQueue, is_pair ? *left >> 8 : *left);
  if (name.ends_with("dscnt")) operation.WaitFor(kLdsQueue, *left & 0xff);
  if (name == "kmcnt") operation.WaitFor(kConstantQueue, *left);
}

// Before gfx940 and RDNA 3, scratch is a buffer, known by the registers that describe it.
std::string ScratchDescriptor(const Function& function) {
  const std::optional<uint32_t> bytes = function.resources.scratch_bytes;
  if (bytes == 0 || StartsWithAny(function.arch, {"gfx94", "gfx95", "gfx11", "gfx12"})) return "";
  // A kernel starts by adding its wave's offset to the descriptor, before any argument has arrived.
  for (const Instruction& instruction : function.instructions) {
    std::string_view text = instruction.text;
    if (!function.is_kernel || (!bytes && text.starts_with("s_waitcnt"))) break;
    if (!TakePrefix(text, "s_add_u32 s")) continue;
    const std::optional<uint32_t> first = TakeNumber<uint8_t>(text);
    if (first && *first % 4 == 0 && text.starts_with(Format(", s{}, s", *first))) {
      return Format("s[{}:{}]", *first, *first + 3);
    }
  }
  return bytes || !function.is_kernel ? "s[0:3]" : "";
}

class Decoder {
 public:
  explicit Decoder(const Function& function)
      : function_(function),
        targets_(function),
        scratch_descriptor_(ScratchDescriptor(function)),
        counts_stores_(!function.arch.starts_with("gfx1")),
        splits_counters_(std::ranges::any_of(function.instructions, [](const Instruction& one) {
          return one.text.starts_with("s_wait_kmcnt");
        })) {}

  Operation Decode(InstructionIndex index) {
    const Instruction& instruction = function_.instructions[index];
    std::string_view operands = instruction.text;
    const std::string_view name = TakeWord(operands);
    const Opcode& opcode = Lookup(name);
    Operation operation = opcode.operation;
    switch (operation.kind) {
      case Kind::kVector:
      case Kind::kMatrix:
        ReadArithmetic(name, operands, opcode, operation);
        break;
      case Kind::kMemory:
      case Kind::kLds:
      case Kind::kScratch:
        ReadAccess(instruction, operands, opcode, operation);
        break;
      case Kind::kConstant:
        operation.queue = splits_counters_ ? kConstantQueue : kLdsQueue;
        break;
      case Kind::kBranch:
        ReadBranch(index, operands, operation);
        break;
      case Kind::kWait:
        ReadWait(name, operands, operation);
        break;
      case Kind::kNop:
        operation.cycles = kIssueCycles * (NumberAt<uint8_t>(operands).value_or(0) + 1);
        break;
      default:
        break;
    }
    return operation;
  }

 private:
  const Opcode& Lookup(std::string_view name) {
    const auto [known, is_new] = opcodes_.try_emplace(name);
    if (is_new) known->second = OpcodeNamed(name);
    return known->second;
  }

  void ReadArithmetic(std::string_view name, std::string_view operands, const Opcode& opcode,
                      Operation& operation) {
    if (!name.starts_with("v_dual_")) return AddRegisters(operands, opcode, operation);
    AddRegisters(Before(operands, "::"), opcode, operation);
    std::string_view second = Strip(After(operands, "::"));
    const Opcode& second_opcode = Lookup(TakeWord(second));
    AddRegisters(second, second_opcode, operation);
  }

  void ReadAccess(const Instruction& instruction, std::string_view operands, Opcode opcode,
                  Operation& operation) const {
    const auto has = [&](std::string_view word) { return Contains(operands, word); };
    const bool is_buffer = instruction.text.starts_with("buffer_");
    if (operation.trait == Trait::kAtomic && (has(" glc") || has(" sc0") || has("ATOMIC_RETURN"))) {
      operation.is_load = opcode.writes_first = true;
      opcode.merges = is_buffer;
    }
    if (is_buffer && has(" lds")) {
      opcode.writes_first = false;
      operation.bytes = 0;
    }
    if (is_buffer && (instruction.is_marked_spill ||
                      (!scratch_descriptor_.empty() && has(scratch_descriptor_)))) {
      operation.kind = Kind::kScratch;
    }
    AddRegisters(operands, opcode, operation);
    if (operation.kind == Kind::kLds) {
      operation.queue = kLdsQueue;
    } else if (operation.is_load || (operation.is_store && counts_stores_)) {
      operation.queue = kMemoryQueue;
    }

    operation.offset = NumberAt<int32_t>(After(operands, " offset:")).value_or(0);
    const std::string_view address = Before(After(operands, ","), " offset:");
    operation.base = std::hash<std::string_view>()(address);
    // Every access to the frame has one vector register, the data; s32 and s33 point at the frame.
    const bool has_scalar_index = !is_buffer && has(", s") && !has(", s32") && !has(", s33");
    operation.is_indexed = operation.register_count > 1 || has_scalar_index;
  }

  void ReadBranch(InstructionIndex index, std::string_view operands, Operation& operation) const {
    if (operation.flow == Flow::kEnd) {
      operation.target = LongBranchTarget(index);
      if (operation.target != kNone) operation.flow = Flow::kJump;
    } else if (operation.flow != Flow::kCall) {
      // Disassembly gives the distance in words, as 16 bits without a sign.
      const std::optional<int32_t> words = NumberAt<int32_t>(operands);
      const int64_t next = int64_t{function_.instructions[index].address} + 4;
      operation.target = words ? targets_.At(next + int64_t{4} * static_cast<int16_t>(*words))
                               : targets_.Named(operands);
    }
  }

  // A branch too long for 16 bits is s_getpc, an addition in two halves, and s_setpc.
  [[nodiscard]] InstructionIndex LongBranchTarget(InstructionIndex index) const {
    if (index < 3 || !function_.instructions[index - 3].text.starts_with("s_getpc")) return kNone;
    const Instruction& addition = function_.instructions[index - 2];
    const std::string_view distance = Strip(addition.text.substr(addition.text.rfind(',') + 1));
    if (const auto bytes = NumberAt(distance)) return targets_.At(addition.address + *bytes);
    return targets_.Named(Before(After(distance, "("), "-"));
  }

  const Function& function_;
  Targets targets_;
  std::unordered_map<std::string_view, Opcode> opcodes_;
  std::string scratch_descriptor_;
  bool counts_stores_;  // RDNA has a counter of their own for them.
  bool splits_counters_;
};

}  // namespace

std::vector<Operation> Decode(const Function& function) {
  Decoder decoder(function);
  std::vector<Operation> operations;
  operations.reserve(function.instructions.size());
  for (InstructionIndex i = 0; i < function.instructions.size(); ++i) {
    operations.push_back(decoder.Decode(i));
  }
  return operations;
}

}  // namespace ridge::isa::amd
