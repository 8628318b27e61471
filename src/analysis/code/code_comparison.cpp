#include "analysis/code/code_comparison.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "isa/rules.hpp"
#include "isa/source_lines.hpp"
#include "select/kernel_name.hpp"

namespace ridge {
namespace {

using Figures = std::vector<std::pair<std::string_view, std::optional<uint32_t>>>;

std::vector<CodeChange> Differences(const Figures& before, const Figures& after) {
  std::vector<CodeChange> changes;
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i].second != after[i].second)
      changes.push_back({before[i].first, before[i].second, after[i].second});
  }
  return changes;
}

Figures FiguresOf(const isa::Inspection& inspection) {
  Figures figures;
  for (const auto& [name, field] : isa::kResourceFields)
    figures.emplace_back(name, inspection.resources.*field);
  figures.emplace_back(
      "waves", inspection.occupancy ? std::optional(inspection.occupancy->waves) : std::nullopt);
  figures.emplace_back("live_vgpr", isa::MostLiveRegisters(inspection));
  figures.emplace_back("instructions", inspection.steps.size());
  for (const auto& [name, field] : isa::kCountFields)
    figures.emplace_back(name, inspection.counts.*field);
  return figures;
}

Figures FindingsOf(const isa::Inspection& inspection) {
  Figures figures;
  for (const isa::Rule& rule : isa::Rules()) figures.emplace_back(rule.name, 0);
  for (const isa::Finding& finding : inspection.findings) {
    *figures[finding.rule - isa::Rules().data()].second += finding.instructions.size();
  }
  return figures;
}

Figures LoopFigures(const isa::Inspection& inspection, isa::LoopIndex index) {
  const isa::Loop loop = index == isa::kNone ? isa::Loop() : inspection.loops[index];
  Figures figures = {{"instructions", loop.instructions}};
  for (size_t kind = 0; kind < loop.mix.size(); ++kind)
    figures.emplace_back(isa::kKindNames[kind], loop.mix[kind]);
  return figures;
}

// Edits move lines, so loops are paired in order. Only when one has come or gone do lines decide.
std::vector<LoopPair> PairLoops(const FunctionReport& before, const FunctionReport& after) {
  const auto key = [](const FunctionReport& function, const isa::Loop& loop, bool with_line) {
    const isa::PlaceId place = isa::PlaceOf(loop, *function.module, *function.code);
    return std::pair(loop.depth, with_line ? function.Sources()[place].line : 0);
  };
  const std::vector<isa::Loop>& old_loops = before.inspection.loops;
  std::vector<LoopPair> pairs(after.inspection.loops.size());
  std::vector<bool> is_paired(old_loops.size());
  for (const bool with_line : {old_loops.size() != pairs.size(), false}) {
    std::multimap<std::pair<uint32_t, uint32_t>, isa::LoopIndex> unpaired;
    for (isa::LoopIndex i = 0; i < old_loops.size(); ++i) {
      if (!is_paired[i]) unpaired.emplace(key(before, old_loops[i], with_line), i);
    }
    for (isa::LoopIndex i = 0; i < pairs.size(); ++i) {
      pairs[i].current = i;
      const auto wanted = key(after, after.inspection.loops[i], with_line);
      const auto match = unpaired.lower_bound(wanted);
      if (pairs[i].baseline != isa::kNone || match == unpaired.end() || match->first != wanted)
        continue;
      is_paired[pairs[i].baseline = match->second] = true;
      unpaired.erase(match);
    }
  }
  for (isa::LoopIndex i = 0; i < old_loops.size(); ++i) {
    if (!is_paired[i]) pairs.push_back({.baseline = i});
  }
  return pairs;
}

FunctionPair ComparePair(const FunctionReport& before, const FunctionReport& after, PairedBy rule) {
  FunctionPair pair{&before,
                    &after,
                    rule,
                    Differences(FiguresOf(before.inspection), FiguresOf(after.inspection)),
                    Differences(FindingsOf(before.inspection), FindingsOf(after.inspection)),
                    PairLoops(before, after)};
  for (LoopPair& loop : pair.loops) {
    loop.changes = Differences(LoopFigures(before.inspection, loop.baseline),
                               LoopFigures(after.inspection, loop.current));
  }
  std::erase_if(pair.loops, [](const LoopPair& loop) { return loop.changes.empty(); });
  return pair;
}

// Pairs, and takes off the unpaired lists, the functions whose key is on both sides. Unless the key
// `may_repeat`, as that of a kernel in several code objects does, it must be unique on each.
void PairBy(PairedBy rule, std::string (*key)(const FunctionReport&), bool may_repeat,
            CodeComparison& comparison) {
  const std::array sides = {&comparison.only_in_baseline, &comparison.only_in_current};
  std::map<std::string, std::array<std::vector<const FunctionReport**>, 2>> holders;
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const FunctionReport*& function : *sides[side])
      holders[key(*function)][side].push_back(&function);
  }
  for (const auto& [name, both] : holders) {
    if (!may_repeat && (both[0].size() != 1 || both[1].size() != 1)) continue;
    for (size_t i = 0; i < std::min(both[0].size(), both[1].size()); ++i) {
      comparison.pairs.push_back(ComparePair(**both[0][i], **both[1][i], rule));
      *both[0][i] = *both[1][i] = nullptr;
    }
  }
  for (auto* side : sides) std::erase(*side, nullptr);
}

}  // namespace

CodeComparison CompareCode(const CodeReport& baseline, const CodeReport& current) {
  using Function = const FunctionReport&;
  CodeComparison comparison;
  for (Function function : baseline.functions) comparison.only_in_baseline.push_back(&function);
  for (Function function : current.functions) comparison.only_in_current.push_back(&function);
  PairBy(
      PairedBy::kName, [](Function one) { return one.name + one.code->arch; }, true, comparison);
  PairBy(
      PairedBy::kName, [](Function one) { return one.name; }, false, comparison);
  PairBy(
      PairedBy::kShortName, [](Function one) { return ShortKernelName(one.name) + one.code->arch; },
      false, comparison);
  PairBy(
      PairedBy::kShortName, [](Function one) { return ShortKernelName(one.name); }, false,
      comparison);
  const PairedBy last_rule = comparison.pairs.empty() ? PairedBy::kSelection : PairedBy::kDominant;
  PairBy(
      last_rule, [](Function one) { return std::to_string(one.code->is_kernel); }, false,
      comparison);
  std::ranges::sort(comparison.pairs, {}, &FunctionPair::current);
  return comparison;
}

}  // namespace ridge
