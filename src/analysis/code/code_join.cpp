#include "analysis/code/code_join.hpp"

#include <algorithm>
#include <array>

#include "analysis/code/workload_code.hpp"

namespace ridge {
namespace {

using isa::Kind;
using isa::Step;
using isa::Trait;

constexpr size_t kMostLines = 3;

template <Kind kKind>
bool IsOfKind(const Step& step) {
  return step.kind == kKind;
}

// The instructions that can be behind a finding. One about the launch has none.
struct Suspects {
  std::string_view rule;
  bool (*include)(const Step&);
};

constexpr auto kSuspects = std::to_array<Suspects>({
    {"memory.spills", IsOfKind<Kind::kScratch>},
    {"memory.atomics",
     [](const Step& step) { return step.kind == Kind::kMemory && step.trait == Trait::kAtomic; }},
    {"memory.uncoalesced", IsOfKind<Kind::kMemory>},
    {"memory.poor_reuse", IsOfKind<Kind::kMemory>},
    {"l2.channel_imbalance", IsOfKind<Kind::kMemory>},
    {"roof.dram", IsOfKind<Kind::kMemory>},
    {"lds.bank_conflicts", IsOfKind<Kind::kLds>},
    {"occupancy.lds", IsOfKind<Kind::kLds>},
    {"occupancy.registers", [](const Step&) { return true; }},
    {"compute.divergence", IsOfKind<Kind::kBranch>},
    {"compute.barrier_stalls", IsOfKind<Kind::kBarrier>},
    {"compute.unintended_fp64", [](const Step& step) { return step.trait == Trait::kFp64; }},
    {"compute.idle_matrix_units", [](const Step& step) { return step.trait == Trait::kFp32; }},
    {"roof.vector",
     [](const Step& step) { return step.trait == Trait::kFp32 || step.trait == Trait::kFp64; }},
    {"roof.matrix", IsOfKind<Kind::kMatrix>},
});

const Suspects* SuspectsOf(const Finding& finding) {
  const auto* suspects = std::ranges::find(kSuspects, finding.rule, &Suspects::rule);
  return suspects == kSuspects.end() || !finding.kernel ? nullptr : suspects;
}

// Lines are weighed by their samples, or else by how often their instructions are likely to run.
void Weigh(const FunctionReport& function, const Suspects& suspects, bool by_samples,
           std::map<std::string, double>& weights) {
  const isa::Inspection& inspection = function.inspection;
  const bool by_pressure = suspects.rule == "occupancy.registers";
  const auto add = [&](double amount, double& weight) {
    weight = by_pressure ? std::max(weight, amount) : weight + amount;
  };
  std::map<isa::PlaceId, double> by_place;
  for (isa::InstructionIndex i = 0; i < inspection.steps.size(); ++i) {
    const Step& step = inspection.steps[i];
    if (!suspects.include(step) || function.PlaceOf(i) == isa::kNoPlace) continue;
    if (by_pressure) {
      add(step.live_registers, by_place[function.PlaceOf(i)]);
    } else if (!by_samples) {
      add(isa::Frequency(inspection.DepthOf(step.loop)), by_place[function.PlaceOf(i)]);
    } else if (const auto samples = inspection.samples.find(i);
               samples != inspection.samples.end()) {
      add(static_cast<double>(samples->second.Cost()), by_place[function.PlaceOf(i)]);
    }
  }
  for (const auto& [place, weight] : by_place) add(weight, weights[function.Sources().Text(place)]);
}

std::vector<std::string> LinesToCite(const CodeReport& code, size_t kernel,
                                     const Suspects& suspects) {
  std::map<std::string, double> weights;
  for (const bool by_samples : {true, false}) {
    for (const FunctionReport& function : code.functions) {
      if (function.kernel == kernel) Weigh(function, suspects, by_samples, weights);
    }
    if (!weights.empty()) break;
  }
  std::vector<std::pair<std::string, double>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, double>::second);
  std::vector<std::string> lines;
  for (const auto& [line, weight] : ranked) {
    if (lines.size() < kMostLines && weight * 4 >= ranked.front().second) lines.push_back(line);
  }
  return lines;
}

std::vector<size_t> KernelsThatNeedCode(const Analysis& analysis) {
  std::vector<size_t> kernels;
  if (analysis.findings) {
    for (const Finding& finding : *analysis.findings) {
      if (SuspectsOf(finding)) kernels.push_back(*finding.kernel);
    }
  }
  if (analysis.pc_profiles) {
    for (const auto& [kernel, sites] : SamplesByKernel(analysis)) {
      if (analysis.kernels[kernel].is_detailed) kernels.push_back(kernel);
    }
  }
  return kernels;
}

}  // namespace

void JoinCode(const Catalog& catalog, bool is_instant, Analysis& analysis) {
  CodeReport code;
  if (!analysis.workload->code_objects.empty()) {
    code = InspectWorkload(catalog, analysis, KernelsThatNeedCode(analysis),
                           is_instant ? Disassembling::kNever : Disassembling::kIfItTells);
  }
  for (const Note& note : code.notes) {
    if (note.code == "code_unread") analysis.notes.push_back(note);
  }
  if (analysis.pc_profiles) analysis.pc_profiles = PcProfiles(analysis, code);
  if (!analysis.findings) return;
  for (Finding& finding : *analysis.findings) {
    if (const Suspects* suspects = SuspectsOf(finding))
      finding.sources = LinesToCite(code, *finding.kernel, *suspects);
  }
}

}  // namespace ridge
