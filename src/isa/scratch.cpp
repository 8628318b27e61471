#include <algorithm>
#include <unordered_map>

#include "isa/operation.hpp"
#include "isa/scan.hpp"

namespace ridge::isa {
namespace {

bool IsScratch(const Operation& operation) { return operation.kind == Kind::kScratch; }

// Whether anything but its own fixed accesses can reach the frame. Only then can it hold an array.
bool FrameIsShared(std::span<const Operation> operations) {
  return std::ranges::any_of(operations, [](const Operation& operation) {
    return (IsScratch(operation) && operation.is_indexed) || operation.flow == Flow::kCall;
  });
}

// A spill slot is both written and read at its fixed place. An array is mostly filled that way and
// read by index, or the reverse.
void MarkSlotsUsedBothWays(std::span<Operation> operations) {
  constexpr int kStored = 1;
  constexpr int kLoaded = 2;
  constexpr int64_t kSlotBytes = 4;
  const auto is_candidate = [](const Operation& operation) {
    return IsScratch(operation) && !operation.is_indexed && operation.bytes >= kSlotBytes;
  };
  std::unordered_map<int64_t, int> uses;
  for (const Operation& operation : operations) {
    for (int64_t at = 0; is_candidate(operation) && at < operation.bytes; at += kSlotBytes) {
      uses[operation.offset + at] |= operation.is_store ? kStored : kLoaded;
    }
  }
  for (Operation& operation : operations) {
    if (!is_candidate(operation)) continue;
    operation.is_spill = true;
    for (int64_t at = 0; at < operation.bytes; at += kSlotBytes) {
      if (uses[operation.offset + at] != (kStored | kLoaded)) operation.is_spill = false;
    }
  }
}

// Older compilers for RDNA mark nothing that is in a clause, so there the inference stands.
void ApplyMarks(const Function& function, std::span<Operation> operations) {
  const bool has_spills = std::ranges::any_of(function.instructions, &Instruction::is_marked_spill);
  size_t clause_end = 0;
  for (size_t i = 0; i < operations.size(); ++i) {
    const Instruction& instruction = function.instructions[i];
    if (instruction.text.starts_with("s_clause")) {
      clause_end = i + 2 + NumberAt<uint8_t>(After(instruction.text, " ")).value_or(0);
    }
    Operation& operation = operations[i];
    operation.is_spill =
        IsScratch(operation) &&
        (instruction.is_marked_spill || (has_spills && i < clause_end && operation.is_spill));
  }
}

}  // namespace

bool ClassifyScratch(const Function& function, std::span<Operation> operations) {
  const std::optional<uint32_t> declared = function.resources.vgpr_spills;
  if (std::ranges::none_of(operations, IsScratch) || (declared == 0 && !function.marks_spills))
    return true;
  const bool is_plain = !FrameIsShared(operations);  // Then there is no other reading.
  for (Operation& operation : operations) operation.is_spill = is_plain && IsScratch(operation);
  if (!is_plain) MarkSlotsUsedBothWays(operations);
  if (function.marks_spills) ApplyMarks(function, operations);
  return function.marks_spills || (is_plain && declared);
}

}  // namespace ridge::isa
