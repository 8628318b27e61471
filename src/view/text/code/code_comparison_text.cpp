#include "analysis/code/code_comparison.hpp"
#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "isa/source_lines.hpp"
#include "view/text/code/code_text.hpp"
#include "view/text/code/code_wording.hpp"

namespace ridge {
namespace {

void AddRows(const std::string& heading, const std::vector<CodeChange>& changes, Table& table) {
  const auto figure = [](std::optional<uint32_t> number) {
    return QuantityCell(number ? std::to_string(*number) : "-");
  };
  for (const CodeChange& change : changes) {
    const bool has_both = change.baseline && change.current;
    table.rows.push_back(
        {TextCell(&change == changes.data() ? heading : ""), TextCell(change.name),
         figure(change.baseline), figure(change.current),
         has_both ? ChangeCell(static_cast<double>(*change.current) - *change.baseline) : Cell()});
  }
}

std::string LoopHeading(const FunctionPair& pair, const LoopPair& loops) {
  const bool is_gone = loops.current == isa::kNone;
  const FunctionReport& function = is_gone ? *pair.baseline : *pair.current;
  const isa::Loop& loop = function.inspection.loops[is_gone ? loops.baseline : loops.current];
  return Format("{} at {}",
                is_gone                        ? "Removed loop"
                : loops.baseline == isa::kNone ? "New loop"
                                               : "Loop",
                ShortLocationText(function, isa::PlaceOf(loop, *function.module, *function.code),
                                  loop.header));
}

std::string PairText(const FunctionPair& pair, TextStyle style) {
  std::string title = TitleText(*pair.current);
  if (TitleText(*pair.baseline) != title)
    title += Format(", was {}; paired by {}", TitleText(*pair.baseline), Name(pair.rule));
  Table table{.headings = {"Of", "Figure", "Old", "New", "Change"}};
  AddRows(pair.current->code->is_kernel ? "Kernel" : "Function", pair.changes, table);
  for (const LoopPair& loops : pair.loops) AddRows(LoopHeading(pair, loops), loops.changes, table);
  AddRows("Findings", pair.findings, table);
  style.decimals = 0;
  return Format("\n{}\n{}", Bold(title, style), TableText(table, style));
}

std::string NamesText(std::string_view heading,
                      const std::vector<const FunctionReport*>& functions) {
  std::string text = functions.empty() ? "" : Format("\n{}:\n", heading);
  for (const FunctionReport* function : functions) text += Format("  {}\n", TitleText(*function));
  return text;
}

}  // namespace

std::string CodeComparisonText(const CodeReport& baseline, const CodeReport& current,
                               const TextStyle& style) {
  const CodeComparison comparison = CompareCode(baseline, current);
  const size_t same = std::ranges::count_if(comparison.pairs, &FunctionPair::IsSame);
  std::string text =
      Bold(Printable(Format("{} against {}: {} changed, {} the same", current.source.string(),
                            baseline.source.string(), comparison.pairs.size() - same, same)),
           style) +
      "\n";
  for (const FunctionPair& pair : comparison.pairs) {
    if (!pair.IsSame()) text += PairText(pair, style);
  }
  return text + NamesText("Only in the old", comparison.only_in_baseline) +
         NamesText("Only in the new", comparison.only_in_current);
}

}  // namespace ridge
