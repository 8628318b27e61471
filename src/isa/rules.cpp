// Each rule of `ridge isa`: what it finds, how it says so, and its row in the table at the end.
#include "isa/rules.hpp"

#include <algorithm>
#include <bitset>
#include <tuple>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::isa {
namespace {

using Instances = std::vector<Instance>;

// Rough costs in cycles, which serve only to rank findings.
constexpr uint64_t kScratchCycles = 64;
constexpr uint64_t kNarrowMemoryCycles = 16;
constexpr uint64_t kFp64Cycles = 16;
constexpr uint64_t kDivisionCycles = 48;

constexpr int kWidestLoadBytes = 16;

Instance At(const Evidence& evidence, InstructionIndex index, uint64_t cycles,
            InstructionIndex cited) {
  return {index, cited, evidence.inspection.steps[index].loop, cycles};
}

// The instructions whose operation `matches`, at `cycles` each.
template <typename Matches>
Instances Each(const Evidence& evidence, uint64_t cycles, Matches matches) {
  Instances found;
  for (InstructionIndex i = 0; i < evidence.operations.size(); ++i) {
    if (matches(evidence.operations[i])) found.push_back(At(evidence, i, cycles, i));
  }
  return found;
}

// "3 stores and 1 reload".
std::string StoresAnd(std::string_view load_noun, const Evidence& evidence,
                      const Finding& finding) {
  const size_t stores = std::ranges::count_if(finding.instructions, [&](InstructionIndex i) {
    return evidence.operations[i].is_store || evidence.operations[i].trait == Trait::kLaneWrite;
  });
  const size_t loads = finding.instructions.size() - stores;
  if (stores == 0 || loads == 0) return Count(stores + loads, loads == 0 ? "store" : load_noun);
  return Format("{} and {}", Count(stores, "store"), Count(loads, load_noun));
}

Instances FindSpills(const Evidence& evidence) {
  return Each(evidence, kScratchCycles, [](const Operation& one) { return one.is_spill; });
}

std::string DescribeSpills(const Evidence& evidence, const Finding& finding) {
  return Format("Registers spill to scratch memory: {}.", StoresAnd("reload", evidence, finding));
}

// Scalar registers spill into the lanes of vector registers that are set aside for them.
Instances FindScalarSpills(const Evidence& evidence) {
  if (evidence.function.resources.sgpr_spills.value_or(0) == 0) return {};
  std::bitset<kRegisterCount> holds_lanes;
  for (const Operation& operation : evidence.operations) {
    if (operation.trait == Trait::kLaneWrite) holds_lanes[operation.registers[0].first] = true;
  }
  return Each(evidence, kIssueCycles, [&](const Operation& one) {
    return (one.trait == Trait::kLaneWrite || one.trait == Trait::kLaneRead) &&
           holds_lanes[one.registers[0].first];
  });
}

std::string DescribeScalarSpills(const Evidence& evidence, const Finding& finding) {
  return Format("Scalar registers spill to vector lanes: {}.",
                StoresAnd("reload", evidence, finding));
}

Instances FindStackArrays(const Evidence& evidence) {
  return Each(evidence, kScratchCycles,
              [](const Operation& one) { return one.kind == Kind::kScratch && !one.is_spill; });
}

std::string DescribeStackArrays(const Evidence& evidence, const Finding& finding) {
  return Format("An array or struct lives in scratch memory: {}.",
                StoresAnd("load", evidence, finding));
}

// Whether there is too little work to hide the loads, and moving them up could add to it.
bool IsExposed(const Evidence& evidence, const Wait& wait) {
  constexpr uint32_t kFewestInstructionsToOverlap = 12;
  const uint32_t latency = Latency(evidence.module.maker, wait.kind);
  if (!wait.is_full || latency == 0 || wait.stall_cycles * 2 < latency) return false;
  if (wait.cycles_between * 2 > latency) return false;
  // A loop's last loads have to drain after it, and scalar loads outside loops are arguments.
  if (wait.loop != evidence.inspection.steps[wait.loads.back()].loop) return false;
  if (wait.loop == kNone) return wait.kind != Kind::kConstant;
  const bool overlaps_most_of_loop =
      wait.instructions_between >= kFewestInstructionsToOverlap &&
      wait.cycles_between * 5 >= evidence.flow.loops[wait.loop].cycles * 3;
  return !overlaps_most_of_loop;
}

template <Kind... kKinds>
Instances FindExposedWaits(const Evidence& evidence) {
  Instances found;
  for (const Wait& wait : evidence.inspection.waits) {
    if (((wait.kind != kKinds) && ...) || !IsExposed(evidence, wait)) continue;
    found.push_back(
        {wait.instruction, wait.loads.back(), wait.loop, wait.stall_cycles, wait.loads});
  }
  // Every kernel has to wait for its input once.
  const auto is_that_once = [&](const Instance& instance) {
    return instance.loop == kNone && instance.cited == found.back().cited;
  };
  if (std::ranges::all_of(found, is_that_once)) found.clear();
  return found;
}

std::string DescribeWaits(const Evidence& evidence, const Finding& finding) {
  const Wait* worst = nullptr;
  for (const InstructionIndex index : finding.instructions) {
    for (const Wait& wait : evidence.inspection.WaitsAt(index)) {
      if (!std::ranges::binary_search(finding.loads, wait.loads.back())) continue;
      if (!worst || wait.stall_cycles > worst->stall_cycles) worst = &wait;
    }
  }
  const SourceMap& sources = evidence.module.sources;
  const PlaceId waiter = sources.Cited(evidence.function.instructions[worst->instruction].place);
  const bool is_elsewhere =
      waiter != kNoPlace && sources[waiter].Line() != sources[finding.place].Line();
  return Format("{}{} for {}, with {} in between.", Count(finding.instructions.size(), "full wait"),
                is_elsewhere ? Format(" (at {})", sources.ShortText(waiter)) : "",
                Count(finding.loads.size(), worst->kind == Kind::kLds        ? "LDS read"
                                            : worst->kind == Kind::kConstant ? "scalar load"
                                                                             : "load"),
                WorkBetween(*worst));
}

// The compiler's no-ops take the line of a neighbour, and wait for the matrix instruction before
// them or stand with the one after. Those written by hand have a line of their own.
bool CitesItself(const Evidence& evidence, InstructionIndex nop, InstructionIndex before,
                 InstructionIndex after) {
  const auto& code = evidence.function.instructions;
  const auto shares_line = [&](InstructionIndex other) {
    return other < code.size() && code[other].place == code[nop].place;
  };
  if (shares_line(after)) return evidence.operations[after].kind == Kind::kMatrix;
  return code[nop].place != kNoPlace && !shares_line(before);
}

// `previous` is the matrix instruction that runs before the block, and becomes the one before its
// end. Outside loops there is none, and no-ops after the block's last do not count.
void AddMatrixNops(const Evidence& evidence, const Block& block, InstructionIndex& previous,
                   Instances& found) {
  const std::span<const Operation> operations = evidence.operations;
  InstructionIndex first = block.begin;
  InstructionIndex end = block.end;  // The block's matrix instructions lie between these.
  while (first < end && operations[first].kind != Kind::kMatrix) ++first;
  while (first < end && operations[end - 1].kind != Kind::kMatrix) --end;
  for (InstructionIndex i = block.begin; i < (block.loop == kNone ? end : block.end); ++i) {
    if (operations[i].kind == Kind::kMatrix) previous = i;
    if (operations[i].kind != Kind::kNop || previous == kNone) continue;
    const InstructionIndex before = i - 1;
    InstructionIndex after = i;
    while (after < block.end && operations[after].kind == Kind::kNop) ++after;
    for (InstructionIndex nop = std::exchange(i, after - 1); nop < after; ++nop) {
      // One wait state around a branch is lost in the cost of the branch.
      if ((nop < first || nop >= end) && operations[nop].cycles == kIssueCycles) continue;
      found.push_back(At(evidence, nop, operations[nop].cycles,
                         CitesItself(evidence, nop, before, after) ? nop : previous));
    }
  }
}

// All of a loop lies between its matrix instructions, as the last is followed by the first.
Instances FindMatrixNops(const Evidence& evidence) {
  const ControlFlow& flow = evidence.flow;
  std::vector<InstructionIndex> latest(flow.loops.size(), kNone);
  for (const BlockIndex index : flow.order) {
    const Block& block = flow.blocks[index];
    for (InstructionIndex i = block.begin; block.loop != kNone && i < block.end; ++i) {
      if (evidence.operations[i].kind == Kind::kMatrix) latest[block.loop] = i;
    }
  }
  Instances found;
  for (const BlockIndex index : flow.order) {
    const Block& block = flow.blocks[index];
    InstructionIndex none = kNone;
    AddMatrixNops(evidence, block, block.loop == kNone ? none : latest[block.loop], found);
  }
  return found;
}

std::string DescribeMatrixNops(const Evidence& /*evidence*/, const Finding& finding) {
  return Format("{} between matrix instructions: {}, or {} cycles lost.",
                Count(finding.instructions.size(), "no-op"),
                Count(finding.cycles / kIssueCycles, "wait state"), finding.cycles);
}

struct NarrowLoad {
  // Its block, kind and base, and the last change to its address registers.
  std::tuple<InstructionIndex, Kind, uint32_t, InstructionIndex> address;
  int64_t offset;
  InstructionIndex index;
};

// Sorted, so that neighbours in memory are neighbours here.
std::vector<NarrowLoad> NarrowLoadsOf(const Evidence& evidence) {
  std::array<InstructionIndex, kRegisterCount> last_write{};
  const auto last_change = [&](const Operation& load) {
    InstructionIndex last = 0;
    for (const RegisterRange& range : load.Registers()) {
      for (uint32_t r = range.first; !range.is_written && r < range.End(); ++r)
        last = std::max(last, last_write[r]);
    }
    return last;
  };
  std::vector<NarrowLoad> loads;
  for (const Block& block : evidence.flow.blocks) {
    for (InstructionIndex i = block.begin; i < block.end; ++i) {
      const Operation& one = evidence.operations[i];
      if (one.is_load && one.bytes > 0 && one.bytes < kWidestLoadBytes &&
          (one.kind == Kind::kMemory || one.kind == Kind::kLds)) {
        loads.push_back({{block.begin, one.kind, one.base, last_change(one)}, one.offset, i});
      }
      for (const RegisterRange& range : one.Registers()) {
        if (range.is_written) std::fill_n(&last_write[range.first], range.count, i);
      }
    }
  }
  std::ranges::sort(loads, {}, [](const NarrowLoad& load) {
    return std::tie(load.address, load.offset, load.index);
  });
  return loads;
}

// Loads of neighbouring bytes from one address that a single load could fetch.
Instances FindNarrowLoads(const Evidence& evidence) {
  const std::span<const Operation> operations = evidence.operations;
  const std::vector<NarrowLoad> loads = NarrowLoadsOf(evidence);
  Instances found;
  for (size_t begin = 0, end = 0; begin < loads.size(); begin = end) {
    const NarrowLoad& first = loads[begin];
    int bytes = 0;
    while (end < loads.size() && loads[end].address == first.address &&
           loads[end].offset == first.offset + bytes &&
           bytes + operations[loads[end].index].bytes <= kWidestLoadBytes) {
      bytes += operations[loads[end++].index].bytes;
    }
    const uint64_t cycles =
        operations[first.index].kind == Kind::kLds ? kIssueCycles : kNarrowMemoryCycles;
    for (size_t i = begin; i < end && end - begin > 1; ++i)
      found.push_back(At(evidence, loads[i].index, i == begin ? 0 : cycles, first.index));
  }
  return found;
}

std::string DescribeNarrowLoads(const Evidence& evidence, const Finding& finding) {
  const Operation& first = evidence.operations[finding.instructions.front()];
  return Format("{} of {} from neighbouring addresses could be fewer and wider.",
                Count(finding.instructions.size(), first.kind == Kind::kLds ? "LDS read" : "load"),
                Count(first.bytes, "byte"));
}

// Whether any FP64 is a stray among FP32, and not what the kernel is about.
bool IsMainlyFp32(std::span<const Operation> operations) {
  const auto is_fp64 = [](const Operation& one) {
    return one.trait == Trait::kFp64 || one.trait == Trait::kFp64Division;
  };
  const size_t fp64 = std::ranges::count_if(operations, is_fp64);
  if (fp64 == 0) return true;
  size_t fp32 = 0;
  bool widens = false;
  bool narrows = false;
  bool may_store_doubles = false;
  std::bitset<kRegisterCount> holds_float;
  for (const Operation& operation : operations) {
    bool reads_float = false;
    for (const RegisterRange& range : operation.Registers()) {
      for (uint32_t r = range.first; r < range.End(); ++r) {
        reads_float = reads_float || (range.is_read && holds_float[r]);
        if (range.is_written)
          holds_float[r] = operation.trait == Trait::kFp32 || operation.trait == Trait::kNarrowing;
      }
    }
    fp32 += operation.trait == Trait::kFp32 ? 1 : 0;
    widens = widens || operation.trait == Trait::kWidening;
    narrows = narrows || operation.trait == Trait::kNarrowing;
    may_store_doubles =
        may_store_doubles || (operation.kind == Kind::kMemory && operation.is_store &&
                              operation.bytes >= 8 && !reads_float);
  }
  // Division and library functions have a little FP32 in them, whatever their type.
  constexpr size_t kOverwhelming = 8;
  return fp32 >= (widens || narrows ? 1 : kOverwhelming) * fp64 ||
         (widens && narrows && !may_store_doubles);
}

Instances FindFp64(const Evidence& evidence) {
  if (!IsMainlyFp32(evidence.operations)) return {};
  return Each(evidence, kFp64Cycles, [](const Operation& one) {
    return one.trait == Trait::kFp64 || one.trait == Trait::kWidening ||
           one.trait == Trait::kNarrowing;
  });
}

std::string DescribeFp64(const Evidence& /*evidence*/, const Finding& finding) {
  return Format("{} in FP32 code.", Count(finding.instructions.size(), "FP64 instruction"));
}

Instances FindDivisions(const Evidence& evidence) {
  const bool is_fp32 = IsMainlyFp32(evidence.operations);
  Instances found = Each(evidence, kDivisionCycles, [&](const Operation& one) {
    return one.trait == Trait::kIntegerDivision ||
           (is_fp32 && (one.trait == Trait::kFloatDivision || one.trait == Trait::kFp64Division));
  });
  std::erase_if(found, [&](const Instance& instance) {
    return instance.loop == kNone &&
           evidence.operations[instance.instruction].trait == Trait::kIntegerDivision;
  });
  return found;
}

std::string DescribeDivisions(const Evidence& evidence, const Finding& finding) {
  const Trait trait = evidence.operations[finding.instructions.front()].trait;
  return Format(
      "{}, at ten or more instructions each.",
      Count(finding.instructions.size(), trait == Trait::kIntegerDivision ? "integer division"
                                         : trait == Trait::kFp64Division  ? "FP64 division"
                                                                          : "exact division"));
}

constexpr auto kRules = std::to_array<Rule>({
    // A compiler that is out of registers also gives up on scheduling.
    {"spill", FindSpills, DescribeSpills,
     "Keep fewer values live (a smaller tile, less unrolling), or relax the launch bounds.", true},
    {"scalar_spill", FindScalarSpills, DescribeScalarSpills,
     "Keep fewer pointers and uniform values live across the loop."},
    {"stack_array", FindStackArrays, DescribeStackArrays,
     "Index it with constants only (unroll the loops over it), or move it to LDS."},
    {"vmem_wait", FindExposedWaits<Kind::kMemory, Kind::kConstant>, DescribeWaits,
     "Issue the loads earlier and together: prefetch the next trip's data (double buffering)."},
    {"lds_wait", FindExposedWaits<Kind::kLds>, DescribeWaits,
     "Issue several LDS reads before using the first, or read the next fragment ahead."},
    {"matrix_nops", FindMatrixNops, DescribeMatrixNops,
     "Interleave matrix instructions that have independent accumulators."},
    {"narrow_loads", FindNarrowLoads, DescribeNarrowLoads,
     "Load through an aligned vector type, such as float4."},
    {"fp64", FindFp64, DescribeFp64,
     "Write 0.5f for 0.5, and call the float functions: sqrtf, expf."},
    {"division", FindDivisions, DescribeDivisions,
     "Multiply by a reciprocal that is worked out once, or allow fast math."},
});

}  // namespace

std::span<const Rule> Rules() { return kRules; }

}  // namespace ridge::isa
