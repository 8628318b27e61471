#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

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

void AddByLine(const Rule& rule, const Evidence& evidence, std::span<const PlaceId> places,
               std::vector<Finding>& findings) {
  std::map<std::pair<std::pair<FileId, uint32_t>, uint32_t>, size_t> index_of;
  for (const Instance& instance : rule.find(evidence)) {
    const PlaceId place = places[instance.cited];
    const uint32_t depth = evidence.flow.Depth(instance.loop);
    // Without a line, each loop is a place of its own.
    const auto [known, is_new] = index_of.try_emplace(
        {evidence.module.sources[place].Line(), place == kNoPlace ? instance.loop : depth},
        findings.size());
    if (is_new) findings.push_back({.rule = &rule, .place = place, .loop_depth = depth});
    Finding& finding = findings[known->second];
    finding.instructions.push_back(instance.instruction);
    finding.loads.insert(finding.loads.end(), instance.loads.begin(), instance.loads.end());
    finding.cycles += instance.cycles;
  }
}

void SortUnique(std::vector<InstructionIndex>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

void Weigh(const Inspection& inspection, std::vector<Finding>& findings) {
  // Other waves hide a wait, but only in part, as those of a workgroup tend to wait together.
  const double hiding =
      std::sqrt(inspection.occupancy ? std::max(inspection.occupancy->waves, 1U) : 1);
  std::vector<double> heaviest(kDeepestLoop + 1);  // At each depth, of those to be explained.
  for (Finding& finding : findings) {
    finding.weight = static_cast<double>(finding.cycles) * Frequency(finding.loop_depth);
    if (!finding.loads.empty()) finding.weight /= hiding;
    if (finding.rule->explains_others) continue;
    heaviest[finding.loop_depth] = std::max(heaviest[finding.loop_depth], finding.weight);
  }
  for (Finding& finding : findings) {
    if (!finding.rule->explains_others) continue;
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
  const std::vector<PlaceId> places = CitedPlaces(evidence);
  std::vector<Finding> findings;
  for (const Rule& rule : Rules()) AddByLine(rule, evidence, places, findings);
  for (Finding& finding : findings) {
    SortUnique(finding.instructions);
    SortUnique(finding.loads);
    finding.message = finding.rule->describe(evidence, finding);
  }
  Weigh(evidence.inspection, findings);
  std::ranges::stable_sort(findings, IsWorse);
  return findings;
}

}  // namespace ridge::isa
