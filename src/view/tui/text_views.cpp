// The views that are mostly sentences.

#include <array>

#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/explanation_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/timeline_tables.hpp"
#include "view/text/summary/summary_text.hpp"
#include "view/tui/table_fit.hpp"
#include "view/tui/views.hpp"

namespace ridge::tui {
namespace {

constexpr size_t kClassRows = 6;

void AddKernelHeading(const KernelAnalysis& kernel, Page& page) {
  constexpr size_t kNameLines = 3;
  page.AddParagraph(ElideMiddle(kernel.name, kNameLines * (page.Room().columns - 10)),
                    Style::kBold);
  const Timing& timing = kernel.timing;
  page.AddParagraph(
      std::isnan(timing.total_ns)
          ? Count(timing.count, "launch") + ", times unknown"
          : Format("{}, median {}, {} of the time", Count(timing.count, "launch"),
                   MarkedText(DurationText(timing.median_ns), timing.MedianEstimate()),
                   MarkedText(Format("{:.1f}%", kernel.percent), kernel.percent_estimate)));
}

void AddFindings(const Analysis& analysis, Page& page) {
  page.AddGap();
  if (!analysis.findings || analysis.findings->empty()) {
    return page.AddParagraph(
        "No findings: no rule applies, or the counters that the rules need are missing.");
  }
  const std::string text = FindingsText(analysis, *analysis.findings, page.Room().columns, false);
  bool is_title = true;
  for (const std::string_view line : Split(text, '\n')) {
    if (Trim(line).starts_with("Limited by")) is_title = false;
    page.Add({is_title ? Styled(Style::kBold, line) : std::string(line)});
    if (line.empty()) is_title = true;
  }
}

// The heading has a kernel's times, and on a narrow screen the list beside it must do for all.
Table Limits(const Analysis& analysis, bool is_one_kernel, size_t width) {
  return WithLongestLabels(width, kShortestLabel, kLongestLabel, [&](size_t label_width) {
    Table table = LimitTable(analysis, label_width, kClassRows);
    const bool is_one_row = is_one_kernel && table.rows.size() == 1;
    if (is_one_row) DropColumns({"#", "Kernel"}, table);
    if (is_one_row || width < kNarrowPane) DropColumns({"Time", "Launches", "Median"}, table);
    return table;
  });
}

void AddTrace(const Catalog& catalog, const Report& report, const Analysis& analysis,
              const Entry& entry, Page& page) {
  const MetricTrace trace = TraceMetric(catalog, analysis, entry, report.normalization);
  // The trace is in nanoseconds, whatever unit the tables show.
  const std::string unit = UnitOf(catalog.metrics.at(entry.name),
                                  catalog.LineageOf(analysis.device), report.normalization);
  page.AddGap();
  page.AddParagraph(
      Format("{} in {}",
             analysis.kernels.size() == 1 ? analysis.kernels.front().label : "All kernels together",
             analysis.name),
      Style::kBold);
  page.AddParagraph(TracedValueText(trace.value, unit));
  page.AddTable(InputTable(analysis, trace));
}

}  // namespace

void ShowFindings(const Report& report, bool is_one_kernel, Page& page) {
  const Analysis& analysis = report.workloads.back();
  if (is_one_kernel) AddKernelHeading(analysis.kernels.front(), page);
  if (analysis.wall_time) page.AddParagraph(TimelineHeadline(analysis));
  page.AddParagraph(RankText(analysis));
  page.AddTable(Limits(analysis, is_one_kernel, page.Room().columns));
  AddFindings(analysis, page);
  if (analysis.wall_time) {
    for (Table& table : TimelineTables(analysis, page.GetPresentation()))
      page.AddTable(std::move(table));
  }
  page.AddGap();
  page.AddText(NotesText(report, page.Room().columns));
  page.AddGap();
  page.AddParagraph(LimitLegend(analysis), Style::kDim);
}

void ShowExplanation(const Catalog& catalog, const Report& report, const Entries& entries,
                     Page& page) {
  const Lineage lineage = catalog.LineageOf(report.workloads.back().device);
  for (const Entry* entry : entries) {
    page.AddGap();
    page.AddParagraph(Format("{} {}", entry->id, entry->label), Style::kCyan);
    // A recorded counter that no metric shows has no definition.
    if (!catalog.metrics.contains(entry->name)) {
      page.AddParagraph(entry->doc);
      continue;
    }
    page.AddText(DefinitionText(catalog, entry->name, &lineage, page.Room().columns));
    for (const Analysis& analysis : report.workloads) {
      AddTrace(catalog, report, analysis, *entry, page);
    }
  }
}

void ShowHelp(Page& page) {
  constexpr auto kKeys = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Up Down, k j", "Move; also PgUp, PgDn, Space, Home, End, g and G"},
      {"Tab", "Go between the kernels and the view"},
      {"Left Right, h l", "The same, and scroll a wide view sideways"},
      {"[ ]", "Previous and next kernel, from either side"},
      {"1 to 5", "Findings, blocks, memory chart, roofline, changes"},
      {"Enter, e", "Explain a metric; open or close a block"},
      {"/", "Search the metrics of all blocks by name, label or id"},
      {"f", "Filter the kernels by name"},
      {"n", "Normalise counts per kernel, wave, cycle or second"},
      {"b", "Baseline: each other workload in turn, then none"},
      {"B", "Baseline: this kernel, or none again. With one workload, b too"},
      {"w", "Show the next workload"},
      {"z", "Give one side the whole width"},
      {"Esc", "Go back; clear a search or filter"},
      {"q", "Quit"},
  });
  Table table{.headings = {"Key", "Action"}};
  for (const auto& [keys, action] : kKeys) table.rows.push_back({TextCell(keys), TextCell(action)});
  page.AddTable(std::move(table));
  page.AddGap();
  page.AddParagraph(
      "Yellow is above 50% of the peak, bold red above 90%. ~ marks an estimate, and (N%) after it "
      "the share of the time that it describes.");
}

}  // namespace ridge::tui
