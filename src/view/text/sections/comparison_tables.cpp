#include "view/text/sections/comparison_tables.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"
#include "store/workload/only_totals.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/wording.hpp"

namespace ridge {
namespace {

constexpr size_t kHeadingWidth = 14;

// The workloads' names, shortened without making them the same.
std::pair<std::string, std::string> Headings(const Analysis& baseline, const Analysis& current) {
  std::pair headings(ElideMiddle(baseline.name, kHeadingWidth),
                     ElideMiddle(current.name, kHeadingWidth));
  return headings.first == headings.second ? decltype(headings)("Baseline", "Current") : headings;
}

Cell PercentChangeCell(double percent) {
  return QuantityCell(std::isnan(percent) ? "" : Format("{:+.1f}%", percent));
}

std::string_view RuleText(PairedBy rule) {
  return rule == PairedBy::kShortName ? "short name" : Name(rule);
}

}  // namespace

Table PairTable(const Analysis& baseline, const Analysis& current, const Comparison& comparison,
                size_t label_width) {
  std::vector<const KernelPair*> pairs;
  std::vector<std::string_view> names;
  for (const KernelPair& pair : comparison.pairs) {
    if (!baseline.kernels[pair.baseline].is_detailed) continue;
    pairs.push_back(&pair);
    names.push_back(baseline.kernels[pair.baseline].name);
    if (pair.rule != PairedBy::kName) names.push_back(current.kernels[pair.current].name);
  }
  const std::vector<std::string> labels = KernelLabels(names, label_width);

  const auto [before_heading, after_heading] = Headings(baseline, current);
  Table table{
      .id = "0.0",
      .title = "Paired Kernels",
      .headings = {"#", "Kernel", before_heading, after_heading, "Change", "Verdict", "Paired by"}};
  const bool by_means = HasOnlyTotals(*baseline.workload) || HasOnlyTotals(*current.workload);
  const double Timing::*time = by_means ? &Timing::mean_ns : &Timing::median_ns;
  auto label = labels.begin();
  for (const KernelPair* pair : pairs) {
    const KernelAnalysis& before = baseline.kernels[pair->baseline];
    table.rows.push_back({IntegerCell(before.row), TextCell(*label++),
                          QuantityCell(DurationText(before.timing.*time)),
                          QuantityCell(DurationText(current.kernels[pair->current].timing.*time)),
                          PercentChangeCell(100 * (1 / pair->speedup.value - 1)),
                          TextCell(VerdictText(pair->speedup)), TextCell(RuleText(pair->rule))});
    if (pair->rule != PairedBy::kName) table.rows.push_back({{}, TextCell("-> " + *label++)});
  }
  return table;
}

std::string UnpairedText(const Analysis& analysis, std::span<const size_t> kernels) {
  constexpr size_t kNamed = 3;
  if (kernels.empty()) return "";
  std::vector<std::string> labels;
  for (const size_t index : kernels.first(std::min(kNamed, kernels.size()))) {
    labels.push_back(analysis.kernels[index].label);
  }
  const std::string more =
      kernels.size() > kNamed ? Format(" and {} more", kernels.size() - kNamed) : "";
  return Printable(Format("Only in {}: {}{}", analysis.name, Join(labels, ", "), more));
}

Table ChangeTable(const Analysis& baseline, const Analysis& current,
                  std::span<const Change> changes) {
  Table table{
      .headings = {"Id", "Metric", baseline.name, current.name, "Change", "Change %", "Unit"}};
  for (const Change& change : changes) {
    const Entry& entry = *change.entry;
    table.rows.push_back(
        {TextCell(entry.id),
         TextCell(entry.column.empty() ? entry.label
                                       : Format("{}, {} {}", entry.column,
                                                NamesOf(entry.dimension).noun, entry.instance)),
         StatisticCell(*change.baseline, Statistic::kAvg),
         StatisticCell(*change.current, Statistic::kAvg), ChangeCell(change.Absolute()),
         ChangeCell(change.RelativePercent()), TextCell(entry.unit)});
  }
  return table;
}

Table BriefChangeTable(const Analysis& baseline, const Analysis& current,
                       std::span<const Change> changes) {
  const auto [before_heading, after_heading] = Headings(baseline, current);
  Table table{.headings = {"Metric", before_heading, after_heading, "Change", "Change %", "Unit"}};
  for (const Change& change : changes) {
    table.rows.push_back(
        {TextCell(ElideEnd(change.entry->label, 28)),
         Estimated(QuantityCell(CompactText((*change.baseline)[Statistic::kAvg])),
                   change.baseline->estimate),
         Estimated(QuantityCell(CompactText((*change.current)[Statistic::kAvg])),
                   change.current->estimate),
         QuantityCell((change.Absolute() > 0 ? "+" : "") + CompactText(change.Absolute())),
         PercentChangeCell(change.RelativePercent()), TextCell(ElideEnd(change.entry->unit, 16))});
  }
  return table;
}

}  // namespace ridge
