// The views that are made of the report's tables and diagrams.

#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/charts/memory_chart.hpp"
#include "view/text/charts/roofline_text.hpp"
#include "view/text/sections/comparison_tables.hpp"
#include "view/text/sections/metric_tables.hpp"
#include "view/text/sections/pc_sampling_report.hpp"
#include "view/text/sections/timing_tables.hpp"
#include "view/text/summary/verdict_text.hpp"
#include "view/tui/table_fit.hpp"
#include "view/tui/views.hpp"

namespace ridge::tui {
namespace {

// A table, and the metrics in each of its rows.
struct MetricRows {
  Table table;
  std::vector<Entries> entries;
};

MetricRows ValueRows(const Analysis& analysis, size_t index, const Presentation& presentation) {
  const TableLayout& layout = analysis.layout.tables[index];
  MetricRows rows{MetricTable(layout, {{{"", analysis.metrics[index]}}}, presentation)};
  for (const Entry& entry : layout.entries) {
    const bool shares_a_row = !rows.entries.empty() && rows.entries.back().front()->id == entry.id;
    (shares_a_row ? rows.entries.back() : rows.entries.emplace_back()).push_back(&entry);
  }
  return rows;
}

MetricRows ChangeRows(const Report& report, std::span<const Change> changes) {
  MetricRows rows{ChangeTable(report.workloads.front(), report.workloads.back(), changes)};
  rows.table.headings = {"Id", "Metric", "Baseline", "Current", "Difference", "Change %", "Unit"};
  for (const Change& change : changes) rows.entries.push_back({change.entry});
  return rows;
}

std::vector<Change> AllChanges(const Report& report) {
  const Analysis& baseline = report.workloads.front();
  const Analysis& current = report.workloads.back();
  return ChangesBetween(baseline.layout, baseline, current.layout, current);
}

// The tables of one block or of all: values, or changes where there is a baseline.
std::vector<MetricRows> TablesOf(const Report& report, const Page& page, std::optional<int> block) {
  const bool compares = !report.comparisons.empty();
  const std::vector<Change> changes = compares ? AllChanges(report) : std::vector<Change>();
  const Analysis& first = report.workloads.front();
  std::vector<MetricRows> tables;
  for (const TableLayout& layout : first.layout.tables) {
    if (block && layout.block != block) continue;
    if (!compares) {
      tables.push_back(
          ValueRows(first, &layout - first.layout.tables.data(), page.GetPresentation()));
      continue;
    }
    std::vector<Change> own;
    std::ranges::copy_if(changes, std::back_inserter(own),
                         [&](const Change& change) { return change.table == &layout; });
    std::ranges::sort(own, {}, &Change::entry);
    Table& table = tables.emplace_back(ChangeRows(report, own)).table;
    table.id = layout.id;
    table.title = layout.title;
  }
  return tables;
}

void AddMetricTables(const Report& report, int block, Page& page) {
  for (MetricRows& rows : TablesOf(report, page, block))
    page.AddTable(std::move(rows.table), rows.entries);
}

void AddBlock(const Report& report, int block, Page& page) {
  const Analysis& analysis = report.workloads.back();
  const Presentation& presentation = page.GetPresentation();
  std::vector<Table> tables;
  if (block == kTopStatsBlock) {
    tables = FurtherTopStatsTables(analysis, presentation);
    tables.insert(tables.begin(), {TopKernelTable(analysis, presentation, false),
                                   KernelNameTable(analysis, presentation, false)});
  } else if (block == kSystemInfoBlock) {
    tables = {SystemInfoTable(analysis.device)};
  } else if (block == kPcSamplingBlock) {
    tables = PcSamplingTables(analysis, presentation);
  }
  for (Table& table : tables) page.AddTable(std::move(table));
  AddMetricTables(report, block, page);
  page.AddGap();
}

// Why no metric of a block has a value, if it is for want of counters.
std::optional<Missing> GapOf(const Analysis& analysis, int block) {
  std::vector<SubjectValues> tables;
  for (size_t i = 0; i < analysis.layout.tables.size(); ++i) {
    if (analysis.layout.tables[i].block == block) tables.push_back({"", analysis.metrics[i]});
  }
  return CommonGap(tables);
}

bool IsListed(const Analysis& analysis, int block) {
  if (block == kPcSamplingBlock) return analysis.pc_profiles && !analysis.pc_profiles->empty();
  return block == kTopStatsBlock || block == kSystemInfoBlock ||
         std::ranges::count(analysis.layout.tables, block, &TableLayout::block) > 0;
}

void AddAbsence(std::string_view what, Page& page) {
  page.AddParagraph(Format(
      "There is no {}: its block was not profiled, is left out by -b, or is unknown for this GPU.",
      what));
}

}  // namespace

bool Matches(std::string_view text, std::string_view search) {
  const std::string lower = ToLower(text);
  return std::ranges::all_of(Split(search, ' '), [&](std::string_view word) {
    return lower.find(ToLower(word)) != std::string::npos;
  });
}

void ShowBlocks(const Report& report, const std::set<int>& open, Page& page) {
  const Analysis& analysis = report.workloads.back();
  for (const BlockLayout& block : analysis.layout.blocks) {
    if (!IsListed(analysis, block.id)) continue;
    const bool is_open = open.contains(block.id);
    const std::optional<Missing> gap = GapOf(analysis, block.id);
    const std::string suffix = gap ? ": " + MissingText(*gap) : "";
    const std::string title =
        Format("{} {:>2} {}", is_open ? '-' : '+', block.id, Printable(block.title));
    page.Add({.text = Styled(gap ? Style::kDim : Style::kCyan,
                             ElideEnd(title, page.Room().columns - suffix.size()) + suffix),
              .block = block.id});
    if (is_open) AddBlock(report, block.id, page);
  }
  if (page.Lines().empty()) page.AddParagraph("There is no kernel launch, and so no block.");
}

void ShowMatches(const Report& report, std::string_view search, Page& page) {
  const auto matches = [&](const Entry* entry) {
    return Matches(Join({entry->id, entry->name, entry->label, entry->column}, " "), search);
  };
  for (MetricRows& all : TablesOf(report, page, std::nullopt)) {
    MetricRows kept{{all.table.id, all.table.title, all.table.headings}};
    for (size_t row = 0; row < all.entries.size(); ++row) {
      if (std::ranges::none_of(all.entries[row], matches)) continue;
      kept.table.rows.push_back(std::move(all.table.rows[row]));
      kept.entries.push_back(std::move(all.entries[row]));
    }
    page.AddTable(std::move(kept.table), kept.entries);
  }
  if (page.Lines().empty()) page.AddParagraph(Format("No metric matches '{}'.", search));
}

void ShowMemoryChart(const Report& report, Page& page) {
  const Analysis& analysis = report.workloads.back();
  const std::vector<TableLayout>& tables = analysis.layout.tables;
  const auto chart = std::ranges::find_if(tables, &TableLayout::is_memory_chart);
  if (chart == tables.end()) return AddAbsence("memory chart", page);
  page.AddText(MemoryChartText(*chart, analysis.metrics[chart - tables.begin()], analysis.device,
                               page.Room().columns));
  AddMetricTables(report, chart->block, page);
}

void ShowRoofline(const Report& report, Page& page) {
  const Analysis& analysis = report.workloads.back();
  if (!analysis.roofline) return AddAbsence("roofline", page);
  if (const std::optional<RooflinePlot> plot = PlotRoofline(report, report.workloads.size() - 1)) {
    constexpr size_t kLegendLines = 3;
    constexpr Size kSmallest{32, 14};
    constexpr Size kLargest{140, 36};
    const auto [columns, rows] = page.Room();
    page.AddText(RooflineText(*plot, std::clamp(columns - 2, kSmallest.columns, kLargest.columns),
                              std::clamp(rows - kLegendLines, kSmallest.rows, kLargest.rows)));
  }
  page.AddTable(RooflinePointTable(analysis));
  for (const std::string& line : RooflineBoundsText(analysis)) page.AddParagraph(line);
  page.AddTable(CeilingTable(*analysis.roofline));
  AddMetricTables(report, kRooflineBlock, page);
}

void ShowChanges(const Report& report, bool is_one_kernel, Page& page) {
  const Analysis& baseline = report.workloads.front();
  const Analysis& current = report.workloads.back();
  const Comparison& comparison = report.comparisons.front();
  if (is_one_kernel) {
    const std::string& label = current.kernels.front().label;
    const std::string& other = baseline.kernels.front().label;
    page.AddParagraph(Format("Against {}, {} {}", other == label ? baseline.name : other, label,
                             PairText(baseline, current, comparison.pairs.front())),
                      Style::kBold);
  } else {
    page.AddParagraph(OverallText(baseline, current, comparison), Style::kBold);
    for (const std::string& line : AccountLines(baseline, current, comparison))
      page.AddParagraph(line);
    page.AddTable(WithLongestLabels(
        page.Room().columns, kShortestLabel, kLongestLabel, [&](size_t label_width) {
          Table table = PairTable(baseline, current, comparison, label_width);
          if (page.Room().columns < kNarrowPane) DropColumns({"Change", "Paired by"}, table);
          return table;
        }));
    page.AddParagraph(UnpairedText(baseline, comparison.only_in_baseline));
    page.AddParagraph(UnpairedText(current, comparison.only_in_current));
  }
  std::vector<Change> changes = DistinctChanges(AllChanges(report));
  std::erase_if(changes, [](const Change& change) { return change.Absolute() == 0; });
  MetricRows rows = ChangeRows(report, changes);
  rows.table.title = "Largest changes first";
  rows.table.headings.emplace_back("Table");
  for (size_t i = 0; i < changes.size(); ++i) {
    rows.table.rows[i].push_back(TextCell(changes[i].table->title));
  }
  page.AddTable(std::move(rows.table), rows.entries);
}

}  // namespace ridge::tui
