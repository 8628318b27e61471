#include "view/text/summary/group_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/summary/summary_text.hpp"

namespace ridge {
namespace {

std::vector<std::string> LabelsOf(std::span<const Group> groups, GroupBy by, size_t width) {
  std::vector<std::string_view> names;
  std::vector<std::string> labels;
  for (const Group& group : groups) {
    names.push_back(group.name);
    labels.push_back(ElideMiddle(group.name, width));
  }
  if (by == GroupBy::kKernel) return KernelLabels(names, width);
  const bool are_distinct = std::set(labels.begin(), labels.end()).size() == labels.size();
  return are_distinct ? labels : std::vector<std::string>(names.begin(), names.end());
}

Row RowOf(std::string_view label, const Group& group) {
  return {TextCell(label),
          ShareCell(group),
          Estimated(QuantityCell(DurationText(group.GpuNs())), group.timing.estimate, false),
          IntegerCell(group.timing.count + group.copy_count),
          std::isnan(group.idle_ns) ? Cell() : QuantityCell(DurationText(group.idle_ns)),
          LoadCell(group.bottleneck.compute),
          LoadCell(group.bottleneck.memory)};
}

Group Together(std::span<const Group> groups) {
  Group all;
  all.percent = all.idle_ns = all.timing.total_ns = 0;
  for (const Group& group : groups) {
    all.percent += group.percent;
    all.idle_ns += group.idle_ns;
    all.timing.total_ns += group.GpuNs();
    all.timing.count += group.timing.count + group.copy_count;
    if (group.percent_estimate) all.percent_estimate = Estimate();
    if (group.timing.estimate) all.timing.estimate = Estimate();
  }
  return all;
}

bool HasIdleTimes(const Analysis& analysis) { return !std::isnan(analysis.groups.front().idle_ns); }
bool HasCounters(const Analysis& analysis) { return !analysis.workload->passes.empty(); }

}  // namespace

Table GroupTable(const Analysis& analysis) {
  constexpr std::array kHeadings{"Kernel", "Family", "Range", "Operator", "Operator and shapes",
                                 "Module", "Line"};
  constexpr size_t kIdleColumn = 4;
  const GroupBy by = analysis.grouped_by.value_or(GroupBy::kKernel);
  Table table{"G.1",
              "Groups",
              {kHeadings[static_cast<size_t>(by)], "Time", "GPU time", "Launches", "Idle before",
               "Compute", "Memory"}};
  const std::span groups(analysis.groups);
  const std::vector<std::string> labels =
      LabelsOf(groups.first(analysis.listed_groups), by, HasCounters(analysis) ? 30 : 58);
  for (size_t i = 0; i < labels.size(); ++i) table.rows.push_back(RowOf(labels[i], groups[i]));
  if (const std::span rest = groups.subspan(labels.size()); !rest.empty())
    table.rows.push_back(RowOf(Format("{} more", rest.size()), Together(rest)));
  table.DropColumns([&](size_t column) {
    return column == kIdleColumn ? !HasIdleTimes(analysis)
                                 : column > kIdleColumn && !HasCounters(analysis);
  });
  return table;
}

std::string GroupSummary(const Analysis& analysis, const TextStyle& style) {
  std::string legend;
  if (HasIdleTimes(analysis))
    legend += "Idle before: the GPU's idle time just before each of these launches. ";
  if (std::ranges::any_of(analysis.groups, &Group::copy_count))
    legend += "Copies and fills count too. ";
  if (HasCounters(analysis))
    legend +=
        "Compute and Memory: the busiest unit over all of them, as a percentage of its peak. ";
  legend += EstimateLegend(analysis);
  return Bold(Paragraph(HeadlineText(analysis)), style) + SpacedTable(GroupTable(analysis), style) +
         (legend.empty() ? "" : "\n" + Paragraph(Trim(legend)));
}

}  // namespace ridge
