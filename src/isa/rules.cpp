#include "isa/rules.hpp"

#include <algorithm>
#include <bitset>
#include <tuple>

namespace ridge::isa {
namespace {

// Rough costs in cycles, which serve only to rank findings.
constexpr uint64_t kScratchCycles = 64;
constexpr uint64_t kNarrowMemoryCycles = 16;
constexpr uint64_t kFp64Cycles = 16;
constexpr uint64_t kDivisionCycles = 48;

constexpr int kWidestLoadBytes = 16;

class Rules {
 public:
  explicit Rules(const Evidence& evidence)
      : evidence_(evidence), operations_(evidence.operations), flow_(evidence.flow) {}

  std::vector<Instance> Apply() {
    FindScratch();
    FindScalarSpills();
    FindExposedWaits(Rule::kMemoryWait);
    FindExposedWaits(Rule::kLdsWait);
    for (const Block& block : flow_.blocks) {
      FindMatrixNops(block);
      FindNarrowLoads(block);
    }
    FindSlowArithmetic();
    return std::move(instances_);
  }

 private:
  void Add(Rule rule, InstructionIndex index, uint64_t cycles, InstructionIndex cited = kNone) {
    instances_.push_back({rule, index, cited == kNone ? index : cited,
                          evidence_.inspection.steps[index].loop, cycles});
  }

  void FindScratch() {
    for (InstructionIndex i = 0; i < operations_.size(); ++i) {
      if (operations_[i].kind != Kind::kScratch) continue;
      Add(operations_[i].is_spill ? Rule::kSpill : Rule::kStackArray, i, kScratchCycles);
    }
  }

  // Scalar registers spill into the lanes of vector registers that are set aside for them.
  void FindScalarSpills() {
    if (evidence_.function.resources.sgpr_spills.value_or(0) == 0) return;
    std::bitset<kRegisterCount> holds_lanes;
    for (const Operation& operation : operations_) {
      if (operation.trait == Trait::kLaneWrite) holds_lanes[operation.registers[0].first] = true;
    }
    for (InstructionIndex i = 0; i < operations_.size(); ++i) {
      const Operation& operation = operations_[i];
      const bool moves_lane =
          operation.trait == Trait::kLaneWrite || operation.trait == Trait::kLaneRead;
      if (moves_lane && holds_lanes[operation.registers[0].first])
        Add(Rule::kScalarSpill, i, operation.cycles);
    }
  }

  // Whether there is too little work to hide the loads, and moving them up could add to it.
  [[nodiscard]] bool IsExposed(const Wait& wait) const {
    constexpr uint32_t kFewestInstructionsToOverlap = 12;
    const uint32_t latency = Latency(evidence_.module.vendor, wait.kind);
    if (!wait.is_full || wait.stall_cycles * 2 < latency) return false;
    if (wait.cycles_between * 2 > latency) return false;
    // A loop's last loads have to drain after it, and scalar loads outside loops are arguments.
    if (wait.loop != evidence_.inspection.steps[wait.loads.back()].loop) return false;
    if (wait.loop == kNone) return wait.kind != Kind::kConstant;
    const bool overlaps_most_of_loop = wait.instructions_between >= kFewestInstructionsToOverlap &&
                                       wait.cycles_between * 5 >= flow_.loops[wait.loop].cycles * 3;
    return !overlaps_most_of_loop;
  }

  void FindExposedWaits(Rule rule) {
    const size_t first = instances_.size();
    for (const Wait& wait : evidence_.inspection.waits) {
      const bool is_of_rule = rule == Rule::kLdsWait
                                  ? wait.kind == Kind::kLds
                                  : wait.kind == Kind::kMemory || wait.kind == Kind::kConstant;
      if (!is_of_rule || !IsExposed(wait)) continue;
      instances_.push_back(
          {rule, wait.instruction, wait.loads.back(), wait.loop, wait.stall_cycles, wait.loads});
    }
    // Every kernel has to wait for its input once.
    const auto is_that_once = [&](const Instance& instance) {
      return instance.loop == kNone && instance.cited == instances_.back().cited;
    };
    if (std::ranges::all_of(std::span(instances_).subspan(first), is_that_once))
      instances_.resize(first);
  }

  // In a loop, the block's last matrix instruction is followed by its first.
  void FindMatrixNops(const Block& block) {
    const auto is_matrix = [&](InstructionIndex i) { return operations_[i].kind == Kind::kMatrix; };
    InstructionIndex last = block.end;
    while (last > block.begin && !is_matrix(last - 1)) --last;
    if (last-- == block.begin) return;
    const bool repeats = block.loop != kNone;
    InstructionIndex previous = repeats ? last : kNone;
    for (InstructionIndex i = block.begin; i < (repeats ? block.end : last); ++i) {
      if (is_matrix(i)) previous = i;
      if (operations_[i].kind != Kind::kNop || previous == kNone) continue;
      // One wait state around the loop's branch is lost in the cost of the branch.
      if (previous == last && operations_[i].cycles == kIssueCycles) continue;
      // The compiler's no-ops just inherit a line, and wait for the matrix instruction before them.
      const auto& code = evidence_.function.instructions;
      const bool has_own_line =
          code[i].place != kNoPlace && i > 0 && code[i].place != code[i - 1].place;
      const bool is_with_next =
          i + 1 < block.end && is_matrix(i + 1) && code[i].place == code[i + 1].place;
      Add(Rule::kMatrixNops, i, operations_[i].cycles, has_own_line || is_with_next ? i : previous);
    }
  }

  // Loads of neighbouring bytes from one address that a single load could fetch.
  void FindNarrowLoads(const Block& block) {
    struct Load {
      std::tuple<Kind, uint32_t, InstructionIndex>
          address;  // With the last change to its registers.
      int64_t offset;
      InstructionIndex index;
    };
    std::vector<Load> loads;
    for (InstructionIndex i = block.begin; i < block.end; ++i) {
      const Operation& operation = operations_[i];
      if (operation.is_load && operation.bytes > 0 && operation.bytes < kWidestLoadBytes &&
          (operation.kind == Kind::kMemory || operation.kind == Kind::kLds)) {
        loads.push_back({{operation.kind, operation.base, LastChangeToAddress(operation)},
                         operation.offset,
                         i});
      }
      for (const RegisterRange& range : operation.Registers()) {
        if (range.is_written) std::fill_n(&last_write_[range.first], range.count, i);
      }
    }
    std::ranges::sort(loads, {}, [](const Load& load) {
      return std::tie(load.address, load.offset, load.index);
    });
    for (size_t begin = 0, end = 0; begin < loads.size(); begin = end) {
      const Load& first = loads[begin];
      int bytes = 0;
      while (end < loads.size() && loads[end].address == first.address &&
             loads[end].offset == first.offset + bytes &&
             bytes + operations_[loads[end].index].bytes <= kWidestLoadBytes) {
        bytes += operations_[loads[end++].index].bytes;
      }
      const uint64_t cycles =
          operations_[first.index].kind == Kind::kLds ? kIssueCycles : kNarrowMemoryCycles;
      for (size_t i = begin; i < end && end - begin > 1; ++i) {
        Add(Rule::kNarrowLoads, loads[i].index, i == begin ? 0 : cycles, first.index);
      }
    }
  }

  [[nodiscard]] InstructionIndex LastChangeToAddress(const Operation& load) const {
    InstructionIndex last = 0;
    for (const RegisterRange& range : load.Registers()) {
      for (uint32_t r = range.first; !range.is_written && r < range.End(); ++r)
        last = std::max(last, last_write_[r]);
    }
    return last;
  }

  // Whether any FP64 is a stray among FP32, and not what the kernel is about.
  [[nodiscard]] bool IsMainlyFp32() const {
    size_t fp32 = 0;
    size_t fp64 = 0;
    bool widens = false;
    bool narrows = false;
    bool may_store_doubles = false;
    for (const Operation& operation : operations_) {
      fp32 += operation.trait == Trait::kFp32 ? 1 : 0;
      fp64 += operation.trait == Trait::kFp64 || operation.trait == Trait::kFp64Division ? 1 : 0;
      widens = widens || operation.trait == Trait::kWidening;
      narrows = narrows || operation.trait == Trait::kNarrowing;
      may_store_doubles = may_store_doubles || (operation.kind == Kind::kMemory &&
                                                operation.is_store && operation.bytes >= 8);
    }
    // Division and library functions have a little FP32 in them, whatever their type.
    constexpr size_t kOverwhelming = 8;
    return fp32 >= (widens || narrows ? 1 : kOverwhelming) * fp64 ||
           (widens && narrows && !may_store_doubles);
  }

  void FindSlowArithmetic() {
    const bool is_fp32 = IsMainlyFp32();
    for (InstructionIndex i = 0; i < operations_.size(); ++i) {
      const Trait trait = operations_[i].trait;
      if (trait == Trait::kIntegerDivision && evidence_.inspection.steps[i].loop != kNone) {
        Add(Rule::kDivision, i, kDivisionCycles);
      }
      if (!is_fp32) continue;
      if (trait == Trait::kFloatDivision || trait == Trait::kFp64Division)
        Add(Rule::kDivision, i, kDivisionCycles);
      if (trait == Trait::kFp64 || trait == Trait::kWidening || trait == Trait::kNarrowing)
        Add(Rule::kFp64, i, kFp64Cycles);
    }
  }

  const Evidence& evidence_;
  std::span<const Operation> operations_;
  const ControlFlow& flow_;
  std::array<InstructionIndex, kRegisterCount> last_write_{};
  std::vector<Instance> instances_;
};

}  // namespace

std::vector<Instance> FindInstances(const Evidence& evidence) { return Rules(evidence).Apply(); }

}  // namespace ridge::isa
