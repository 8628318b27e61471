#include "isa/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "isa/finding_text.hpp"
#include "isa/rules.hpp"

namespace ridge::isa {
namespace {

// The place to cite for an instruction. What the compiler adds, as it does spills, often has no
// line, and then belongs with the next instruction of its block that has one, or else the last.
std::vector<PlaceId> CitedPlaces(const Evidence& evidence) {
  std::vector<PlaceId> places(evidence.operations.size(), kNoPlace);
  for (const Block& block : evidence.flow.blocks) {
    InstructionIndex unplaced = block.begin;
    for (InstructionIndex i = block.begin; i < block.end; ++i) {
      const PlaceId place = evidence.module.sources.Cited(evidence.function.instructions[i].place);
      while (place != kNoPlace && unplaced <= i) places[unplaced++] = place;
    }
    for (; unplaced > block.begin && unplaced < block.end; ++unplaced)
      places[unplaced] = places[unplaced - 1];
  }
  return places;
}

std::vector<Finding> GroupByLine(const Evidence& evidence, const std::vector<Instance>& instances) {
  const std::vector<PlaceId> places = CitedPlaces(evidence);
  std::vector<Finding> findings;
  std::map<std::tuple<Rule, std::pair<FileId, uint32_t>, uint32_t>, size_t> index_of;
  for (const Instance& instance : instances) {
    const PlaceId place = places[instance.cited];
    const uint32_t depth = evidence.flow.Depth(instance.loop);
    // Without a line, each loop is a place of its own.
    const auto [known, is_new] =
        index_of.try_emplace({instance.rule, evidence.module.sources[place].Line(),
                              place == kNoPlace ? instance.loop : depth},
                             findings.size());
    if (is_new) findings.push_back({.rule = instance.rule, .place = place, .loop_depth = depth});
    Finding& finding = findings[known->second];
    finding.instructions.push_back(instance.instruction);
    finding.loads.insert(finding.loads.end(), instance.loads.begin(), instance.loads.end());
    finding.cycles += instance.cycles;
  }
  return findings;
}

void SortUnique(std::vector<InstructionIndex>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

void Weigh(const Inspection& inspection, std::vector<Finding>& findings) {
  // Other waves hide a wait, but only in part, as those of a workgroup tend to wait together.
  const double hiding =
      std::sqrt(inspection.occupancy ? std::max(inspection.occupancy->waves, 1U) : 1);
  std::vector<double> heaviest(kDeepestLoop + 1);  // At each depth, of all but spills.
  for (Finding& finding : findings) {
    finding.weight = static_cast<double>(finding.cycles) * Frequency(finding.loop_depth);
    if (finding.rule == Rule::kMemoryWait || finding.rule == Rule::kLdsWait)
      finding.weight /= hiding;
    if (finding.rule == Rule::kSpill) continue;
    heaviest[finding.loop_depth] = std::max(heaviest[finding.loop_depth], finding.weight);
  }
  // A compiler that is out of registers also gives up on scheduling, so spills explain the rest.
  for (Finding& finding : findings) {
    if (finding.rule != Rule::kSpill) continue;
    finding.weight +=
        *std::max_element(heaviest.begin(), heaviest.begin() + finding.loop_depth + 1);
  }
}

}  // namespace

bool IsWorse(const Finding& a, const Finding& b) {
  return std::tuple(a.samples, a.loop_depth > 0, a.weight) >
         std::tuple(b.samples, b.loop_depth > 0, b.weight);
}

std::vector<Finding> ApplyRules(const Evidence& evidence) {
  std::vector<Finding> findings = GroupByLine(evidence, FindInstances(evidence));
  for (Finding& finding : findings) {
    SortUnique(finding.instructions);
    SortUnique(finding.loads);
    finding.message = Describe(evidence, finding);
  }
  Weigh(evidence.inspection, findings);
  std::ranges::stable_sort(findings, IsWorse);
  return findings;
}

}  // namespace ridge::isa
