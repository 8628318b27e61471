#include "isa/scratch.hpp"

#include <algorithm>
#include <unordered_map>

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

}  // namespace

bool ClassifyScratch(const Function& function, std::span<Operation> operations) {
  if (function.marks_spills) {
    for (size_t i = 0; i < operations.size(); ++i) {
      operations[i].is_spill = IsScratch(operations[i]) && function.instructions[i].is_marked_spill;
    }
    return true;
  }
  const Resources& resources = function.resources;
  if (resources.vgpr_spills == 0 || std::ranges::none_of(operations, IsScratch)) return true;
  if (FrameIsShared(operations)) {
    MarkSlotsUsedBothWays(operations);
    return false;
  }
  for (Operation& operation : operations) operation.is_spill = IsScratch(operation);
  return resources.vgpr_spills.has_value();
}

}  // namespace ridge::isa
