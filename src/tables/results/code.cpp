#include "tables/results/code.hpp"

#include "analysis/code/code_comparison.hpp"
#include "isa/rules.hpp"

namespace ridge::tables {
namespace {

auto FunctionsThat(bool are_kernels) {
  return [are_kernels](const CodeReport& report) {
    return Stream<InspectedFunction>{[&report, are_kernels](const auto& take) {
      for (const FunctionReport& function : report.functions) {
        if (function.code->is_kernel != are_kernels) continue;
        take({&function, isa::SourceLines(*function.module, *function.code, function.inspection)});
      }
    }};
  };
}

Shape<CodeReport> CodeReportShape() {
  return {{"kernels", FunctionsThat(true), "In the order of the input.", FunctionShape()},
          {"functions", FunctionsThat(false), "Those that kernels call.", FunctionShape()},
          {"notes", &CodeReport::notes, "What could not be told.", NoteShape()}};
}

auto AdviceByRule(const CodeDocument& /*document*/) {
  std::vector<std::pair<std::string_view, std::string_view>> advice;
  for (const isa::Rule& rule : isa::Rules()) advice.emplace_back(rule.name, rule.advice);
  return advice;
}

Shape<FunctionPair> FunctionPairShape() {
  using Pair = FunctionPair;
  const Shape<CodeChange> change{
      {"name", &CodeChange::name, "The figure or rule."},
      {"baseline", [](const CodeChange& own) { return OrUnknown(own.baseline); }, "Before."},
      {"current", [](const CodeChange& own) { return OrUnknown(own.current); }, "After."}};
  return {{"baseline", [](const Pair& pair) { return pair.baseline->name; }, "The old name."},
          {"current", [](const Pair& pair) { return pair.current->name; }, "The new name."},
          {"arch", [](const Pair& pair) { return pair.current->code->arch; }, "Of the new code."},
          {"paired_by", &Pair::rule, "The rule that paired them."},
          {"changes", &Pair::changes, "In resources, occupancy and counts.", change},
          {"findings", &Pair::findings, "In the instructions that each rule objects to.", change},
          {"loops",
           &Pair::loops,
           "Those that changed.",
           {{"baseline", IndexOrUnknown(&LoopPair::baseline), "Into the old loops."},
            {"current", IndexOrUnknown(&LoopPair::current), "Into the new loops."},
            {"changes", &LoopPair::changes, "In its size and mix.", change}}}};
}

auto NamesIn(std::vector<const FunctionReport*> CodeComparison::*functions) {
  return [functions](const CodeComparison& comparison) {
    std::vector<std::string_view> names;
    for (const FunctionReport* function : comparison.*functions) names.push_back(function->name);
    return names;
  };
}

std::optional<CodeComparison> ComparisonOf(const CodeDocument& document) {
  if (!document.baseline) return std::nullopt;
  return CompareCode(*document.baseline, *document.report);
}

}  // namespace

Shape<CodeDocument> CodeShape() {
  return {
      "CodeDocument",
      {{"schema", [](const CodeDocument&) { return kSchemaVersion; }, "The layout's version."},
       {Through(&CodeDocument::report), CodeReportShape()},
       {"advice", AdviceByRule, "What to try, for each rule."},
       {"baseline", &CodeDocument::baseline, "The old code of a comparison.", CodeReportShape()},
       {ComparisonOf,
        {{"comparisons", &CodeComparison::pairs, "The pairs.", FunctionPairShape()},
         {"only_in_baseline", NamesIn(&CodeComparison::only_in_baseline), "Unpaired names."},
         {"only_in_current", NamesIn(&CodeComparison::only_in_current), "Unpaired names."}}}}};
}

}  // namespace ridge::tables
