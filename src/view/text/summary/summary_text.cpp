#include "view/text/summary/summary_text.hpp"

#include "analysis/program/summary.hpp"
#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"
#include "store/workload/only_totals.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/table_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/comparison_tables.hpp"
#include "view/text/summary/group_text.hpp"
#include "view/text/summary/timeline_text.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge {
namespace {

constexpr size_t kMostNoteLines = 14;
constexpr size_t kClassRowsPerKernel = 6;
constexpr size_t kChangesPerKernel = 6;
constexpr size_t kTopFindings = 3;

std::string FittedNotes(const Report& report) {
  std::string notes = NotesText(report, kScreenColumns);
  if (LinesOf(notes) <= kMostNoteLines) return notes;
  while (LinesOf(notes) >= kMostNoteLines) notes.erase(notes.rfind("\nnote: ", notes.size()) + 1);
  return notes + "note: there are more notes; --all prints them.\n";
}

std::string LimitText(const Bottleneck& bottleneck) {
  const bool is_partial = bottleneck.limit == Limit::kCompute || bottleneck.limit == Limit::kMemory;
  return Format("{}{}", Name(bottleneck.limit), is_partial && !bottleneck.is_saturated ? "*" : "");
}

Row SubjectRow(Cell number, std::string_view label, const Subject& subject) {
  Row row{std::move(number), TextCell(label), ShareCell(subject), IntegerCell(subject.timing.count),
          Estimated(QuantityCell(DurationText(subject.timing.median_ns)),
                    subject.timing.MedianEstimate(), false)};
  if (subject.is_detailed) {
    row.insert(row.end(),
               {LoadCell(subject.bottleneck.compute), LoadCell(subject.bottleneck.memory),
                TextCell(LimitText(subject.bottleneck))});
  }
  return row;
}

// A kernel's classes are listed where at least two of them matter to its time.
void AddClassRows(const Analysis& analysis, const KernelAnalysis& kernel, size_t& spare_lines,
                  Table& table) {
  const auto matters = [&](const Subject& launches) {
    return launches.percent >= 1 && launches.percent >= kernel.percent / 50;
  };
  const size_t count = std::min<size_t>(std::ranges::count_if(kernel.classes, matters),
                                        std::min(kClassRowsPerKernel, spare_lines));
  if (count < 2) return;
  spare_lines -= count;
  for (const Subject& launches : std::span(kernel.classes).first(count)) {
    const Dispatch& example = analysis.workload->dispatches[launches.dispatches.front()];
    const LaunchShape& shape = analysis.workload->shapes[example.shape];
    const double grid = std::ceil(shape.grid_size / shape.workgroup_size);
    const std::string what = std::isfinite(grid) ? Format("grid {:.0f},", grid) : "launches";
    table.rows.push_back(SubjectRow({}, Format("  {} like -d {}", what, example.id), launches));
  }
}

// The table with the widest kernel labels that fit the screen.
std::string FittedTable(const TextStyle& style, const std::function<Table(size_t)>& make) {
  constexpr size_t kNarrowestLabel = 16;
  return TableText(WithLongestLabels(kScreenColumns, kNarrowestLabel, kScreenColumns / 2, make),
                   style);
}

// The top findings that are worth a reader's time, as many as fit.
std::string TopFindings(const Analysis& analysis, size_t lines) {
  if (!analysis.findings) return "";
  std::vector<Finding> top = *analysis.findings;
  std::erase_if(top, [&](const Finding& finding) {
    return finding.program_percent < 0.5 && finding.kernel &&
           analysis.kernels[*finding.kernel].percent < 10;
  });
  for (top.resize(std::min(top.size(), kTopFindings)); !top.empty(); top.pop_back()) {
    std::string text = "\n" + FindingsText(analysis, top, kScreenColumns, true);
    if (LinesOf(text) <= lines) return text;
  }
  return "";
}

// With its share, if the kernel has much of its time elsewhere.
std::string LineText(const KernelAnalysis& kernel) {
  constexpr size_t kWidth = 32;
  if (!kernel.line) return "";
  const std::string place = ElideMiddle(Printable(kernel.line->place), kWidth);
  return kernel.line->percent >= 95 ? place : Format("{} ({:.0f}%)", place, kernel.line->percent);
}

// For a table that has no room for another column.
std::string LinesText(const Analysis& analysis) {
  std::vector<std::pair<std::string, std::string>> lines;  // Each with its rows.
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (!kernel.is_detailed || !kernel.line) continue;
    auto line = std::ranges::find(lines, LineText(kernel), [](auto& one) { return one.first; });
    if (line == lines.end()) line = lines.emplace(line, LineText(kernel), "");
    line->second += Format("#{} ", kernel.row);
  }
  std::vector<std::string> parts;
  parts.reserve(lines.size());
  for (const auto& [line, rows] : lines) parts.push_back(rows + line);
  return parts.empty() ? "" : "\n" + Paragraph("Launched at: " + Join(parts, "; ") + ".");
}

std::string_view NextStep(const Analysis& analysis) {
  if (analysis.workload->totals) return "\nNext: --rank N for one rank's findings and tables.\n";
  return "\nNext: --findings for all findings, -k ROW -b sol for one kernel, --all for every "
         "table.\n";
}

std::string WorkloadSummary(const Analysis& analysis, const TextStyle& style, size_t lines) {
  std::string head =
      Bold(Paragraph(HeadlineText(analysis)), style) + Paragraph(RankText(analysis)) + "\n";
  if (analysis.wall_time) {
    head = Bold(Paragraph(GpuLoadText(analysis)), style) + Paragraph(WallTimeText(analysis)) +
           "\n" + head;
  }
  const std::string legend = LinesText(analysis) + "\n" + Paragraph(LimitLegend(analysis));
  size_t used = LinesOf(head + legend + TableText(LimitTable(analysis, 20, 0), style)) +
                LinesOf(NextStep(analysis));
  const std::string findings = TopFindings(analysis, lines - std::min(lines, used));
  used += LinesOf(findings);
  const std::string foot = (legend + findings).append(NextStep(analysis));
  const size_t spare_lines = lines - std::min(lines, used);
  return head +
         FittedTable(style,
                     [&](size_t width) { return LimitTable(analysis, width, spare_lines); }) +
         foot;
}

// A trace has no counters, so its kernels have only their times.
std::string TracedKernels(const Analysis& analysis, const TextStyle& style) {
  if (analysis.kernels.empty()) return "";
  constexpr size_t kTimeColumns = 5;
  return "\n" + Paragraph(HeadlineText(analysis)) + Paragraph(RankText(analysis)) +
         FittedTable(style, [&](size_t width) {
           Table table = LimitTable(analysis, width, 0);
           table.DropColumns([&](size_t column) { return column >= kTimeColumns; });
           if (std::ranges::none_of(analysis.kernels,
                                    [](auto& one) { return one.is_detailed && one.line; }))
             return table;
           table.headings.emplace_back("Launched at");
           for (size_t i = 0; i < analysis.kernels.size() && analysis.kernels[i].is_detailed; ++i)
             table.rows[i].push_back(TextCell(LineText(analysis.kernels[i])));
           return table;
         });
}

std::string TraceSummary(const Analysis& analysis, const TextStyle& style, size_t lines) {
  const auto left_by = [&](const std::string& text) {
    return lines - std::min(lines, LinesOf(text));
  };
  const std::string next =
      "\nNext: --all for every table, ridge export --format perfetto for other viewers.\n";
  std::string rest = TracedKernels(analysis, style);
  rest += TopFindings(analysis, left_by(TimelineBrief(analysis, style, 0) + rest + next)) + next;
  return TimelineBrief(analysis, style, left_by(rest)) + rest;
}

// Few files of totals have medians.
std::string TotalsSummary(const Analysis& analysis, const TextStyle& style) {
  constexpr size_t kMedianColumn = 4;
  const auto make = [&](size_t width) {
    Table table = LimitTable(analysis, width, 0);
    table.DropColumns([&](size_t column) { return column >= kMedianColumn; });
    table.headings.insert(table.headings.end(), {"Total", "Mean"});
    for (size_t i = 0; i < analysis.kernels.size() && analysis.kernels[i].is_detailed; ++i) {
      for (const double ns :
           {analysis.kernels[i].timing.total_ns, analysis.kernels[i].timing.mean_ns})
        table.rows[i].push_back(QuantityCell(DurationText(ns)));
    }
    return table;
  };
  return Bold(Paragraph(HeadlineText(analysis)), style) + Paragraph(RankText(analysis)) + "\n" +
         FittedTable(style, make) +
         "\nNext: --list-stats for every kernel, --by family for the kinds of work.\n";
}

std::string LargestChanges(const Analysis& baseline, const Analysis& current,
                           const KernelPair& pair, const TextStyle& style) {
  const KernelAnalysis& before = baseline.kernels[pair.baseline];
  std::vector<Change> changes = DistinctChanges(
      ChangesBetween(baseline.layout, before, current.layout, current.kernels[pair.current]));
  std::erase_if(changes, [](const Change& change) { return change.Absolute() == 0; });
  if (changes.empty()) return "";
  changes.resize(std::min(changes.size(), kChangesPerKernel));
  return Format("\nLargest changes in {}\n", Printable(PairLabel(baseline, current, pair))) +
         TableText(BriefChangeTable(baseline, current, changes), style);
}

// A pair with two names has a second row, of those alone.
Table WithinLines(Table pairs, size_t lines) {
  constexpr size_t kFewestLines = 10;
  constexpr size_t kHeadingLines = 2;
  lines = std::max(lines, kFewestLines);
  size_t dropped = 0;
  while (kHeadingLines + pairs.rows.size() + (dropped > 0 ? 1 : 0) > lines) {
    if (pairs.rows.back().size() < pairs.headings.size()) pairs.rows.pop_back();
    pairs.rows.pop_back();
    ++dropped;
  }
  if (dropped > 0) pairs.rows.push_back({{}, TextCell(Count(dropped, "more pair"))});
  return pairs;
}

std::string VerdictSummary(const Analysis& baseline, const Analysis& current,
                           const Comparison& comparison, const TextStyle& style, size_t lines) {
  std::string head = Bold(Paragraph(OverallText(baseline, current, comparison)), style);
  for (const std::string& line : AccountLines(baseline, current, comparison))
    head += Paragraph(line);
  head += "\n";
  const std::string headlines =
      "\n" + Paragraph(HeadlineText(baseline)) + Paragraph(HeadlineText(current)) + "\n";
  const std::string unpaired = Paragraph(UnpairedText(baseline, comparison.only_in_baseline)) +
                               Paragraph(UnpairedText(current, comparison.only_in_current));
  constexpr size_t kLinesForSentences = 6;
  const size_t used = LinesOf(head + headlines + unpaired) + kLinesForSentences;
  const std::string details =
      headlines +
      FittedTable(style,
                  [&](size_t width) {
                    return WithinLines(PairTable(baseline, current, comparison, width),
                                       lines - std::min(lines, used));
                  }) +
      unpaired;
  std::string sentences;
  for (const KernelPair* pair : NotablePairs(baseline, current, comparison)) {
    const std::string sentence = Paragraph(SentenceOn(baseline, current, *pair).Whole());
    if (!sentences.empty() && LinesOf(head + sentences + sentence + details) > lines) break;
    sentences += sentence;
  }
  return head + sentences + details;
}

std::string ComparisonSummary(const Analysis& baseline, const Analysis& current,
                              const Comparison& comparison, const TextStyle& style, size_t lines) {
  const std::string foot = HasOnlyTotals(*baseline.workload) || HasOnlyTotals(*current.workload)
                               ? "\nTimes in the table are means.\n"
                               : "\nTimes in the table are medians. Next: -k ROW --all for every "
                                 "change in one kernel.\n";
  std::string text = VerdictSummary(baseline, current, comparison, style, lines - LinesOf(foot));
  for (const KernelPair* pair : NotablePairs(baseline, current, comparison)) {
    const std::string changes = LargestChanges(baseline, current, *pair, style);
    if (LinesOf(text + changes + foot) > lines) break;
    text += changes;
  }
  return text + foot;
}

// Not wrapped, so that a command can be copied.
std::string OriginLines(const Report& report) {
  std::string lines;
  for (const Analysis& analysis : report.workloads) {
    if (const std::string origin = OriginText(analysis); !origin.empty()) lines += origin + "\n";
  }
  return lines.empty() ? "" : "\n" + lines;
}

}  // namespace

Cell LoadCell(const Load& load) {
  if (std::isnan(load.percent)) return TextCell(load.missing ? MissingText(*load.missing) : "");
  const std::string figure =
      Format("{}{}{:.0f}%", load.missing ? ">" : "", load.estimate ? "~" : "", load.percent);
  const std::string share = ShareSuffix(load.estimate.value_or(Estimate()).time_coverage);
  return {.value = Format("{:>4} {}{}", figure, load.unit, share), .load_percent = load.percent};
}

Cell ShareCell(const Subject& subject) {
  return Estimated(
      QuantityCell(std::isnan(subject.percent) ? "?" : Format("{:.1f}%", subject.percent)),
      subject.percent_estimate);
}

Table LimitTable(const Analysis& analysis, size_t label_width, size_t spare_lines) {
  std::vector<std::string_view> names;
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (kernel.is_detailed) names.push_back(kernel.name);
  }
  const std::vector<std::string> labels = KernelLabels(names, label_width);
  Table table{
      .headings = {"#", "Kernel", "Time", "Launches", "Median", "Compute", "Memory", "Limit"}};
  for (size_t i = 0; i < labels.size(); ++i) {
    const KernelAnalysis& kernel = analysis.kernels[i];
    table.rows.push_back(SubjectRow(IntegerCell(kernel.row), labels[i], kernel));
    AddClassRows(analysis, kernel, spare_lines, table);
  }

  const std::span rest = std::span(analysis.kernels).subspan(labels.size());
  if (rest.empty()) return table;
  Subject others{.percent = 0};
  for (const KernelAnalysis& kernel : rest) {
    others.percent += kernel.percent;
    others.timing.count += kernel.timing.count;
    if (kernel.percent_estimate) others.percent_estimate = Estimate();
  }
  table.rows.push_back(SubjectRow({}, Count(rest.size(), "more kernel"), others));
  table.rows.back().pop_back();
  return table;
}

std::string LimitLegend(const Analysis& analysis) {
  bool has_partial = false;
  bool has_latency = false;
  bool has_shared = false;
  bool has_lower_bound = false;
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (!kernel.is_detailed) continue;
    const Bottleneck& bottleneck = kernel.bottleneck;
    has_partial = has_partial || LimitText(bottleneck).ends_with('*');
    has_latency = has_latency || bottleneck.limit == Limit::kLatency;
    has_shared = has_shared || bottleneck.limit == Limit::kShared;
    for (const Load* load : {&bottleneck.compute, &bottleneck.memory}) {
      has_lower_bound = has_lower_bound || (load->missing && !std::isnan(load->percent));
    }
  }
  std::string legend = "Compute and Memory: the busiest unit, as a percentage of its peak.";
  if (has_lower_bound) legend += " >: some units were not measured.";
  if (has_partial) legend += Format(" *: below {}%, so latency matters too.", kSaturatedPercent);
  if (has_latency) legend += " Latency: too little work in flight to load any unit.";
  if (has_shared)
    legend += " Shared: it ran beside other work; -k NAME in a profile counts it alone.";
  if (const std::string marks = EstimateLegend(analysis); !marks.empty()) legend += " " + marks;
  return legend;
}

size_t LinesOf(std::string_view text) { return std::ranges::count(text, '\n'); }

Screen SummaryScreen(const Report& report, const Presentation& presentation) {
  const TextStyle style{presentation.decimals, presentation.with_colour};
  Screen screen{.notes = FittedNotes(report)};
  const size_t lines = kScreenLines - LinesOf(screen.notes);
  for (const Analysis& analysis : report.workloads) {
    if (analysis.groups.empty()) continue;
    screen.results += (screen.results.empty() ? "" : "\n") + GroupSummary(analysis, style);
  }
  if (!screen.results.empty()) return screen;
  if (report.comparisons.empty()) {
    const Analysis& analysis = report.workloads.front();
    const bool is_trace = analysis.wall_time && analysis.workload->timeline &&
                          analysis.workload->passes.empty() &&
                          !analysis.wall_time->facts.has_counters;
    screen.results = HasOnlyTotals(*analysis.workload)
                         ? TotalsSummary(analysis, style)
                         : (is_trace ? TraceSummary : WorkloadSummary)(analysis, style, lines);
  }
  for (size_t i = 0; i < report.comparisons.size(); ++i) {
    if (i > 0) screen.results += "\n";
    screen.results +=
        ComparisonSummary(report.workloads.front(), report.workloads[i + 1], report.comparisons[i],
                          style, std::max(lines / report.comparisons.size(), kScreenLines / 2));
  }
  screen.results += OriginLines(report);
  return screen;
}

Screen VerdictScreen(const Report& report, const Presentation& presentation) {
  Screen screen{.notes = FittedNotes(report)};
  screen.results = VerdictSummary(
      report.workloads[0], report.workloads[1], report.comparisons.front(),
      {presentation.decimals, presentation.with_colour}, kScreenLines - LinesOf(screen.notes));
  screen.results += OriginLines(report);
  return screen;
}

}  // namespace ridge
