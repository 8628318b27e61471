#include "view/text/sections/sections.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/charts/memory_chart.hpp"
#include "view/text/charts/roofline_text.hpp"
#include "view/text/format/table_text.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/comparison_tables.hpp"
#include "view/text/sections/metric_tables.hpp"
#include "view/text/sections/pc_sampling_report.hpp"
#include "view/text/sections/timeline_tables.hpp"
#include "view/text/sections/timing_tables.hpp"
#include "view/text/summary/group_text.hpp"
#include "view/text/summary/summary_text.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge {
namespace {

// A subject of the metric tables.
struct Shown {
  const Subject* subject;
  std::string heading;      // For its column.
  std::string description;  // For a sentence.
};

std::string TogetherText(const Analysis& analysis) {
  if (analysis.kernels.size() == 1) return analysis.kernels.front().label;
  return Format("all {} together", Count(analysis.kernels.size(), "selected kernel"));
}

class Composer {
 public:
  Composer(const Report& report, const Presentation& presentation)
      : report_(report), presentation_(presentation) {}

  void AddTimeline(const Analysis& analysis) {
    // In a profile it goes with Top Stats, or it would bury the one block that was asked for.
    const bool is_profile =
        !analysis.workload->passes.empty() || !analysis.workload->pc_samples.empty();
    if (!analysis.wall_time || (is_profile && !analysis.layout.HasBlock(kTopStatsBlock))) return;
    Remark(TimelineHeadline(analysis));
    Remark(DisturbanceText(*analysis.wall_time));
    sections_.emplace_back(Heading{"T. Timeline"});
    AddTables(TimelineTables(analysis, presentation_));
  }

  void AddOverview(const Analysis& analysis) {
    if (analysis.kernels.empty()) return Remark(OriginText(analysis));
    Remark(HeadlineText(analysis));
    Remark(RankText(analysis));
    Remark(EstimateLegend(analysis));
    Remark(UncountedLegend(analysis));
    if (!analysis.groups.empty()) {
      sections_.emplace_back(Heading{"G. Groups"});
      sections_.emplace_back(GroupTable(analysis));
    }
    sections_.emplace_back(Heading{"0. Top Stats"});
    sections_.emplace_back(TopKernelTable(analysis, presentation_, false));
    sections_.emplace_back(KernelNameTable(analysis, presentation_, false));
    if (analysis.layout.HasBlock(kTopStatsBlock)) {
      AddTables(FurtherTopStatsTables(analysis, presentation_));
    }
    if (analysis.layout.HasBlock(kSystemInfoBlock)) {
      sections_.emplace_back(Heading{"1. System Info"});
      sections_.emplace_back(SystemInfoTable(analysis.device));
    }
  }

  void AddFindings(const Analysis& analysis) {
    if (!analysis.findings) return;
    sections_.emplace_back(Heading{Format("{}. Findings", kFindingsBlock)});
    if (analysis.findings->empty()) {
      if (analysis.kernels.empty()) return Remark("No rule applies to the timeline.");
      return Remark(
          "No rule applies to the top kernels, or the counters that the rules need are missing.");
    }
    sections_.emplace_back(
        Preformatted{FindingsText(analysis, *analysis.findings, kScreenColumns, false)});
  }

  void AddRoofline(size_t index) {
    const Analysis& analysis = report_.workloads[index];
    if (!analysis.roofline) return;
    sections_.emplace_back(CeilingTable(*analysis.roofline));
    sections_.emplace_back(RooflinePointTable(analysis));
    for (const std::string& line : RooflineBoundsText(analysis)) Remark(line);
    const std::optional<RooflinePlot> plot = PlotRoofline(report_, index);
    if (plot && presentation_.with_charts)
      sections_.emplace_back(Preformatted{RooflineText(*plot)});
  }

  void AddMetrics(const Analysis& analysis) {
    if (analysis.layout.tables.empty()) return;
    const std::vector<Shown> shown = ChooseSubjects(analysis);
    for (size_t i = 0; i < analysis.layout.tables.size(); ++i) {
      AddBlockHeading(analysis.layout, i);
      AddMetricTable(analysis, i, shown);
      const std::span<const TableLayout> rest = std::span(analysis.layout.tables).subspan(i);
      const bool ends_a_block = rest.size() == 1 || rest[1].block != rest[0].block;
      if (ends_a_block && rest[0].block == kRooflineBlock) AddRoofline(0);
    }
  }

  void AddPcSamples(const Analysis& analysis) {
    if (!analysis.pc_profiles) return;
    const std::string owner = report_.workloads.size() > 1 ? " of " + analysis.name : "";
    sections_.emplace_back(Heading{Format("{}. PC Sampling{}", kPcSamplingBlock, owner)});
    if (analysis.pc_profiles->empty()) {
      return Remark(
          analysis.workload->pc_samples.empty()
              ? "The workload has no PC samples; ridge profile --pc-sampling takes them."
              : "No sample fell in the selected launches; try a shorter --pc-sampling-interval.");
    }
    AddTables(PcSamplingTables(analysis, presentation_));
  }

  void AddVerdict(size_t index) {
    const Analysis& baseline = report_.workloads.front();
    const Analysis& current = report_.workloads[index];
    const Comparison& comparison = report_.comparisons[index - 1];
    Remark(OverallText(baseline, current, comparison));
    for (const std::string& line : AccountLines(baseline, current, comparison)) Remark(line);
    for (const KernelPair* pair : NotablePairs(baseline, current, comparison)) {
      Remark(SentenceOn(baseline, current, *pair).Whole());
    }
  }

  void AddComparison(size_t index) {
    const Analysis& baseline = report_.workloads.front();
    const Analysis& current = report_.workloads[index];
    const Comparison& comparison = report_.comparisons[index - 1];
    sections_.emplace_back(Heading{Format("{} against {}", current.name, baseline.name)});
    sections_.emplace_back(PairTable(baseline, current, comparison, 2 * kKernelLabelWidth));
    Remark(UnpairedText(baseline, comparison.only_in_baseline));
    Remark(UnpairedText(current, comparison.only_in_current));
    AddRoofline(index);
    if (presentation_.whole_selection) {
      return AddChanges(baseline, baseline, current, current, TogetherText(baseline));
    }
    for (const KernelPair& pair : comparison.pairs) {
      const KernelAnalysis& before = baseline.kernels[pair.baseline];
      AddChanges(baseline, before, current, current.kernels[pair.current],
                 Format("#{} {}", before.row, PairLabel(baseline, current, pair)));
    }
  }

  void Remark(const std::string& text) {
    if (!text.empty()) sections_.emplace_back(Preformatted{Printable(text) + "\n"});
  }

  std::vector<Section> Take() { return std::move(sections_); }

 private:
  void AddTables(std::vector<Table> tables) {
    std::ranges::move(tables, std::back_inserter(sections_));
  }

  std::vector<Shown> ChooseSubjects(const Analysis& analysis) {
    if (presentation_.whole_selection || analysis.kernels.size() == 1) {
      Remark(Format("The tables below cover {}.", TogetherText(analysis)));
      return {{&analysis, "", TogetherText(analysis)}};
    }
    constexpr size_t kLabelColumns = 62;
    constexpr size_t kKernelColumns = 19;
    const size_t room = std::max(presentation_.width.value_or(SIZE_MAX), kLabelColumns);
    const size_t most = std::max<size_t>(2, (room - kLabelColumns) / kKernelColumns);
    std::vector<Shown> shown;
    for (const KernelAnalysis& kernel : analysis.kernels) {
      if (!kernel.is_detailed || shown.size() == most) break;
      const std::string name = Format("#{} {}", kernel.row, kernel.label);
      shown.push_back({&kernel, ElideEnd(name, 16), name});
    }
    Remark(shown.size() == 1
               ? Format("The tables below cover {}.", shown.front().description)
               : Format("The tables below give averages for each of the top {} of {}; -k ROW gives "
                        "all statistics for one.",
                        shown.size(), Count(analysis.kernels.size(), "kernel")));
    return shown;
  }

  void AddBlockHeading(const Layout& layout, size_t table) {
    const int id = layout.tables[table].block;
    if (table > 0 && layout.tables[table - 1].block == id) return;
    const auto block = std::ranges::find(layout.blocks, id, &BlockLayout::id);
    sections_.emplace_back(Heading{Format("{}. {}", id, block->title)});
  }

  void AddMetricTable(const Analysis& analysis, size_t index, const std::vector<Shown>& shown) {
    const TableLayout& layout = analysis.layout.tables[index];
    std::vector<SubjectValues> subjects;
    subjects.reserve(shown.size());
    for (const Shown& each : shown)
      subjects.push_back({each.heading, each.subject->metrics[index]});
    if (const std::optional<Missing> gap = CommonGap(subjects); gap && presentation_.with_charts) {
      return Remark(Format("{} {}: {}", layout.id, layout.title, MissingText(*gap)));
    }
    if (layout.is_memory_chart && presentation_.with_charts) {
      Remark(Format("{} {} of {}", layout.id, layout.title, shown.front().description));
      sections_.emplace_back(
          Preformatted{MemoryChartText(layout, subjects.front().values, analysis.device)});
    }
    sections_.emplace_back(MetricTable(layout, subjects, presentation_));
  }

  void AddChanges(const Analysis& baseline, const Subject& before, const Analysis& current,
                  const Subject& after, const std::string& description) {
    const std::vector<Change> changes =
        ChangesBetween(baseline.layout, before, current.layout, after);
    if (changes.empty()) return;
    sections_.emplace_back(Heading{"Changes in " + description});
    const size_t before_tables = sections_.size();
    for (const TableLayout& layout : baseline.layout.tables) {
      std::vector<Change> own;
      std::ranges::copy_if(changes, std::back_inserter(own), [&](const Change& change) {
        return change.table == &layout && (change.baseline->missing != Missing::kNotCollected ||
                                           change.current->missing != Missing::kNotCollected);
      });
      if (own.empty()) continue;
      Table table = ChangeTable(baseline, current, own);
      table.id = layout.id;
      table.title = layout.title;
      sections_.emplace_back(std::move(table));
    }
    if (sections_.size() == before_tables) Remark("Neither workload collected these metrics.");
  }

  const Report& report_;
  const Presentation& presentation_;
  std::vector<Section> sections_;
};

}  // namespace

std::vector<Section> ReportSections(const Report& report, const Presentation& presentation) {
  Composer composer(report, presentation);
  for (size_t i = 1; i < report.workloads.size(); ++i) composer.AddVerdict(i);
  for (const Analysis& analysis : report.workloads) {
    composer.AddTimeline(analysis);
    composer.AddOverview(analysis);
    composer.AddFindings(analysis);
  }
  if (report.comparisons.empty()) composer.AddMetrics(report.workloads.front());
  for (size_t i = 1; i < report.workloads.size(); ++i) composer.AddComparison(i);
  for (const Analysis& analysis : report.workloads) composer.AddPcSamples(analysis);
  return composer.Take();
}

std::vector<Section> ListingSections(const Report& report, const Presentation& presentation) {
  std::vector<Section> sections;
  for (const Analysis& analysis : report.workloads) {
    sections.emplace_back(Preformatted{HeadlineText(analysis) + "\n"});
    if (const std::string legend = EstimateLegend(analysis); !legend.empty()) {
      sections.emplace_back(Preformatted{legend + "\n"});
    }
    sections.emplace_back(TopKernelTable(analysis, presentation, true));
    sections.emplace_back(KernelNameTable(analysis, presentation, true));
    sections.emplace_back(StreamedDispatchTable(analysis, presentation));
  }
  return sections;
}

std::vector<Table> ReportTables(const Report& report, Presentation presentation) {
  presentation.with_charts = false;
  std::vector<Table> tables;
  for (Section& section : ReportSections(report, presentation)) {
    if (auto* table = std::get_if<Table>(&section)) tables.push_back(std::move(*table));
  }
  return tables;
}

void WriteSections(const std::vector<Section>& sections, const Presentation& presentation,
                   const TextSink& write) {
  const TextStyle style{presentation.decimals, presentation.with_colour};
  for (const Section& section : sections) {
    if (&section != &sections.front()) write("\n");
    if (const auto* heading = std::get_if<Heading>(&section)) {
      write(Format("{}\n{}\n", Bold(Printable(heading->text), style),
                   std::string(DisplayWidth(heading->text), '=')));
    } else if (const auto* table = std::get_if<Table>(&section)) {
      write(Bold(Printable(Format("{} {}", table->id, table->title)), style) + '\n');
      WriteTableText(*table, style, write);
    } else {
      write(std::get<Preformatted>(section).text);
    }
  }
}

}  // namespace ridge
