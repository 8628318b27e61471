#include "isa/finding_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::isa {
namespace {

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

std::string DescribeNarrowLoads(const Evidence& evidence, const Finding& finding) {
  const Operation& first = evidence.operations[finding.instructions.front()];
  return Format("{} of {} from neighbouring addresses could be fewer and wider.",
                Count(finding.instructions.size(), first.kind == Kind::kLds ? "LDS read" : "load"),
                Count(first.bytes, "byte"));
}

std::string DescribeDivisions(const Evidence& evidence, const Finding& finding) {
  const Trait trait = evidence.operations[finding.instructions.front()].trait;
  return Format(
      "{}, at ten or more instructions each.",
      Count(finding.instructions.size(), trait == Trait::kIntegerDivision ? "integer division"
                                         : trait == Trait::kFp64Division  ? "FP64 division"
                                                                          : "exact division"));
}

}  // namespace

std::string Describe(const Evidence& evidence, const Finding& finding) {
  const size_t count = finding.instructions.size();
  switch (finding.rule) {
    case Rule::kSpill:
      return Format("Registers spill to scratch memory: {}.",
                    StoresAnd("reload", evidence, finding));
    case Rule::kScalarSpill:
      return Format("Scalar registers spill to vector lanes: {}.",
                    StoresAnd("reload", evidence, finding));
    case Rule::kStackArray:
      return Format("An array or struct lives in scratch memory: {}.",
                    StoresAnd("load", evidence, finding));
    case Rule::kMemoryWait:
    case Rule::kLdsWait:
      return DescribeWaits(evidence, finding);
    case Rule::kMatrixNops:
      return Format("{} between matrix instructions: {}, or {} cycles lost.", Count(count, "no-op"),
                    Count(finding.cycles / kIssueCycles, "wait state"), finding.cycles);
    case Rule::kNarrowLoads:
      return DescribeNarrowLoads(evidence, finding);
    case Rule::kFp64:
      return Format("{} in FP32 code.", Count(count, "FP64 instruction"));
    case Rule::kDivision:
      return DescribeDivisions(evidence, finding);
  }
  return "";
}

std::string_view Advice(Rule rule) {
  constexpr std::array<std::string_view, kRuleNames.size()> kAdvice = {
      "Keep fewer values live (a smaller tile, less unrolling), or relax the launch bounds.",
      "Keep fewer pointers and uniform values live across the loop.",
      "Index it with constants only (unroll the loops over it), or move it to LDS.",
      "Issue the loads earlier and together: prefetch the next trip's data (double buffering).",
      "Issue several LDS reads before using the first, or read the next fragment ahead.",
      "Interleave matrix instructions that have independent accumulators.",
      "Load through an aligned vector type, such as float4.",
      "Write 0.5f for 0.5, and call the float functions: sqrtf, expf.",
      "Multiply by a reciprocal that is worked out once, or allow fast math.",
  };
  return kAdvice[static_cast<size_t>(rule)];
}

std::string WorkBetween(const Wait& wait) {
  if (wait.instructions_between == 0) return "no independent work";
  return Format("{} ({} cycles) of work", Count(wait.instructions_between, "instruction"),
                wait.cycles_between);
}

}  // namespace ridge::isa
