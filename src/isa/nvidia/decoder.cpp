#include <functional>
#include <utility>

#include "isa/nvidia/opcodes.hpp"
#include "isa/scan.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa::nvidia {
namespace {

// The fields of Instruction::scoreboards.
constexpr uint16_t kResultScoreboardMask = 7;
constexpr int kWaitMaskShift = 6;

bool IsPredicate(std::string_view operand) {
  TakePrefix(operand, "!");
  return StartsWithAny(operand, {"P", "UP"});
}

// Takes the text up to and including the next "R7", but not "UR7", "SR_TID" or "RZ".
std::optional<uint32_t> TakeRegister(std::string_view& text) {
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] != 'R' || !IsDigit(text[at + 1])) continue;
    if (at > 0 && IsNameCharacter(text[at - 1])) continue;
    text.remove_prefix(at + 1);
    return TakeNumber<uint8_t>(text);
  }
  return std::nullopt;
}

// "desc[UR4][R2.64+0x10]", "[R1+-0x8]" or "c[0x0][R4]".
void ReadAddress(std::string_view operand, const Opcode& opcode, Operation& operation) {
  size_t base_length = operand.rfind('+');
  std::string_view offset = operand.substr(std::min(base_length, operand.size() - 1) + 1);
  const bool is_negative = TakePrefix(offset, "-");
  const std::optional<int32_t> bytes = TakeNumber<int32_t>(offset);
  if (bytes > 0) operation.offset = is_negative ? -*bytes : *bytes;
  if (!bytes) base_length = operand.size() - 1;
  const std::string_view base = operand.substr(0, base_length);
  operation.base = std::hash<std::string_view>()(base);
  operation.is_indexed = base != "[R1";  // The stack pointer.

  const std::optional<uint32_t> first = TakeRegister(operand);
  const bool is_wide =
      operand.starts_with(".64") || (opcode.has_wide_address && !operand.starts_with(".U32"));
  if (first) operation.AddRegisters(*first, is_wide ? 2 : 1, true, false);
}

// A result that is written only if a predicate holds does not end the life of the old value.
void ReadOperands(std::string_view operands, const Opcode& opcode, bool is_guarded,
                  Operation& operation) {
  size_t position = opcode.has_result ? 0 : 1;
  while (!operands.empty()) {
    std::string_view operand = Strip(TakeUntil(operands, ','));
    if (IsPredicate(operand)) continue;
    if (operand.ends_with(']') && !operand.starts_with("gdesc")) {
      ReadAddress(operand, opcode, operation);
    } else if (const std::optional<uint32_t> first = TakeRegister(operand)) {
      operation.AddRegisters(*first, opcode.widths[std::min<size_t>(position, 3)],
                             position > 0 || is_guarded, position == 0);
    }
    ++position;
  }
}

// The target is the last operand: "`(.L_x_3)" in nvdisasm's text, "0x1a0" in cuobjdump's and
// "LBB3" in Triton's.
void ReadBranch(std::string_view operands, bool is_guarded, const Targets& targets,
                Operation& operation) {
  const std::string_view last = Strip(operands.substr(operands.rfind(',') + 1));
  if (operation.flow == Flow::kJump || operation.flow == Flow::kCall) {
    const std::optional<uint32_t> address = NumberAt(last);
    const std::string_view label = Contains(last, "(") ? Before(After(last, "("), ")") : last;
    operation.target = address ? targets.At(*address) : targets.Named(label);
  }
  if (operation.flow == Flow::kCall) {
    if (Contains(last, "_rcp_rn")) operation.trait = Trait::kFloatDivision;
    // A call to the start is recursion, or one that the linker has yet to fill in.
    if (operation.target != kNone && operation.target != 0) operation.flow = Flow::kFork;
  } else if (operation.flow == Flow::kEnd) {
    if (is_guarded || IsPredicate(operands)) operation.flow = Flow::kFork;
  } else if (operation.flow == Flow::kJump) {
    if (is_guarded || Contains(operands, ",")) operation.flow = Flow::kFork;
  }
}

void ReadWaits(const Instruction& instruction, std::string_view name, std::string_view operands,
               Operation& operation) {
  if (instruction.has_scoreboards) {
    operation.queue = std::min<uint8_t>(instruction.scoreboards & kResultScoreboardMask, kNoQueue);
    for (size_t queue = 0; queue < kQueueCount; ++queue) {
      if (instruction.scoreboards >> (kWaitMaskShift + queue) & 1) operation.WaitFor(queue, 0);
    }
  } else if (name == "LDGDEPBAR") {
    operation.queue = 0;
  } else {
    operation.is_awaited_by_use = operation.is_load;
  }
  if (name != "DEPBAR.LE" || !TakePrefix(operands, "SB")) return;
  const std::optional<uint32_t> queue = TakeNumber(operands);
  const std::optional<uint32_t> left = NumberAt(After(operands, ", "));
  if (queue && left && *queue < kQueueCount) operation.WaitFor(*queue, *left);
}

// LDGDEPBAR commits the copies to shared memory before it as a group, which is then waited for. It
// takes a place in its queue as a store does, and they are the loads.
void GroupCopies(std::span<const InstructionIndex> copies, Operation& commit,
                 std::span<Operation> operations) {
  if (commit.queue == kNoQueue) return;
  commit.is_load = false;
  commit.is_store = true;
  for (const InstructionIndex index : copies) {
    Operation& copy = operations[index];
    copy.is_load = copy.joins_next = true;
    copy.queue = commit.queue;
  }
}

}  // namespace

std::vector<Operation> Decode(const Function& function) {
  const Targets targets(function);
  std::unordered_map<std::string_view, Opcode> opcodes;
  std::vector<Operation> operations;
  operations.reserve(function.instructions.size());
  std::vector<InstructionIndex> copies;
  for (const Instruction& instruction : function.instructions) {
    std::string_view operands = instruction.text;
    // The compiler pads with instructions that never run.
    if (operands.starts_with("@!PT LDS")) {
      ReadWaits(instruction, "", "", operations.emplace_back(Operation{.kind = Kind::kScalar}));
      continue;
    }
    const bool is_guarded = operands.starts_with('@') && TakeWord(operands) != "@PT";
    const std::string_view name = TakeWord(operands);
    const auto [known, is_new] = opcodes.try_emplace(name);
    if (is_new) known->second = OpcodeNamed(name);
    Operation& operation = operations.emplace_back(known->second.operation);
    if (operation.kind == Kind::kBranch) {
      ReadBranch(operands, is_guarded, targets, operation);
    } else {
      ReadOperands(operands, known->second, is_guarded, operation);
    }
    ReadWaits(instruction, name, operands, operation);
    if (name.starts_with("LDGSTS")) copies.push_back(operations.size() - 1);
    if (name == "LDGDEPBAR") GroupCopies(std::exchange(copies, {}), operation, operations);
  }
  return operations;
}

}  // namespace ridge::isa::nvidia
