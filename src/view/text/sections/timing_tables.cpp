#include "view/text/sections/timing_tables.hpp"

#include "analysis/kernels/launches.hpp"
#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "select/kernel_name.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

std::string TimeHeading(std::string_view name, const Presentation& presentation) {
  return Format("{}({})", name, presentation.time_unit.name);
}

Cell TimeCell(double nanoseconds, const Presentation& presentation) {
  if (std::isnan(nanoseconds)) return {Missing::kNoDuration};
  return NumberCell(nanoseconds / presentation.time_unit.nanoseconds);
}

Cell SizeCell(double size) { return std::isnan(size) ? Cell() : IntegerCell(size); }

void AddTiming(const Subject& subject, const Presentation& presentation, Row& row) {
  const Timing& timing = subject.timing;
  row.insert(row.end(), {IntegerCell(timing.count),
                         Estimated(TimeCell(timing.total_ns, presentation), timing.estimate),
                         Estimated(TimeCell(timing.mean_ns, presentation), timing.estimate, false),
                         std::isnan(timing.median_ns) && !std::isnan(timing.mean_ns)
                             ? Cell{Missing::kNotCollected}
                             : Estimated(TimeCell(timing.median_ns, presentation),
                                         timing.MedianEstimate(), false),
                         Estimated(NumberCell(subject.percent), subject.percent_estimate, false)});
}

void AddTimingHeadings(const Presentation& presentation, Table& table) {
  table.headings.insert(table.headings.end(), {"Count", TimeHeading("Sum", presentation),
                                               TimeHeading("Mean", presentation),
                                               TimeHeading("Median", presentation), "Pct"});
}

Table HistogramTable(const Analysis& analysis, const Presentation& presentation) {
  constexpr size_t kLongestBar = 30;
  Table table{"0.3", "Kernel Time Histogram", {"From", "To", "Count", "Pct of time"}};
  if (presentation.with_charts) table.headings.emplace_back("Launches");
  size_t most = 0;
  for (const HistogramBin& bin : analysis.histogram) most = std::max(most, bin.count);
  for (const HistogramBin& bin : analysis.histogram) {
    table.rows.push_back({QuantityCell(DurationText(bin.from_ns)),
                          QuantityCell(DurationText(bin.to_ns)), IntegerCell(bin.count),
                          Estimated(NumberCell(100 * bin.total_ns / analysis.timing.total_ns),
                                    analysis.timing.estimate, false)});
    const std::string bar((bin.count * kLongestBar + most - 1) / most, '#');
    if (presentation.with_charts) table.rows.back().push_back(TextCell(bar));
  }
  return table;
}

Table ClassTable(const Analysis& analysis, const Presentation& presentation) {
  Table table{"0.4", "Classes of Like Launches", {"#", "Kernel", "First dispatch", "Grid"}};
  AddTimingHeadings(presentation, table);
  for (const KernelAnalysis& kernel : analysis.kernels) {
    for (const Subject& launches : kernel.classes) {
      const Dispatch& first = analysis.workload->dispatches[launches.dispatches.front()];
      Row row{IntegerCell(kernel.row), TextCell(kernel.label), IntegerCell(first.id),
              SizeCell(analysis.workload->shapes[first.shape].grid_size)};
      AddTiming(launches, presentation, row);
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

Table RankTable(const Analysis& analysis, const Presentation& presentation) {
  constexpr size_t kRanksListed = 16;
  const RankBalance& balance = analysis.rank_balance;
  Table table{"0.5",
              "Slowest Ranks",
              {"Rank", "Count", TimeHeading("Sum", presentation), "Pct above mean"}};
  for (const RankTime& rank :
       std::span(balance.ranks).first(std::min(kRanksListed, balance.ranks.size()))) {
    const std::optional<Estimate> estimate = EstimateOfTimes(rank.count, rank.gaps);
    table.rows.push_back({IntegerCell(rank.rank), IntegerCell(rank.count),
                          Estimated(TimeCell(rank.total_ns, presentation), estimate),
                          Estimated(ChangeCell(100 * (rank.total_ns / balance.mean_ns - 1)),
                                    analysis.timing.estimate, false)});
  }
  return table;
}

Table EmptyDispatchTable(const Analysis& analysis, const Presentation& presentation) {
  Table table{
      "0.2",
      "Dispatch List",
      {"Dispatch", "#", "Kernel", "GPU", "Grid", "Workgroup", TimeHeading("Time", presentation)}};
  if (!analysis.rank_balance.ranks.empty()) table.headings.emplace_back("Rank");
  return table;
}

Row DispatchRow(const Analysis& analysis, const SelectedLaunch& launch,
                const Presentation& presentation) {
  const auto& [dispatch, kernel, shape, at_ns, place] = launch;
  Row row{IntegerCell(dispatch.id),
          IntegerCell(kernel.row),
          TextCell(kernel.label),
          IntegerCell(dispatch.gpu_id),
          SizeCell(shape.grid_size),
          SizeCell(shape.workgroup_size),
          TimeCell(dispatch.duration_ns, presentation)};
  row.back().is_estimate = dispatch.duration_from_class;
  if (!analysis.rank_balance.ranks.empty()) row.push_back(IntegerCell(dispatch.rank));
  return row;
}

}  // namespace

Table TopKernelTable(const Analysis& analysis, const Presentation& presentation, bool all) {
  Table table{"0.1", "Top Kernels", {"#", "Kernel"}};
  AddTimingHeadings(presentation, table);
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (!all && !kernel.is_detailed) continue;
    AddTiming(kernel, presentation,
              table.rows.emplace_back(Row{IntegerCell(kernel.row), TextCell(kernel.label)}));
  }
  return table;
}

Table KernelNameTable(const Analysis& analysis, const Presentation& presentation, bool all) {
  constexpr size_t kHugeName = 400;
  Table table{"0.1", "Kernel Names", {"#", "Name"}};
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (!all && !kernel.is_detailed) continue;
    std::string name = kernel.name;
    if (presentation.kernel_name_depth) {
      name = KernelNameToDepth(name, *presentation.kernel_name_depth);
    } else if (!all && presentation.with_charts) {
      name = ElideEnd(name, std::max(presentation.width.value_or(kHugeName), size_t{40}) - 6);
    }
    table.rows.push_back({IntegerCell(kernel.row), TextCell(name)});
  }
  return table;
}

Table DispatchTable(const Analysis& analysis, std::span<const DispatchIndex> dispatches,
                    const Presentation& presentation) {
  Table table = EmptyDispatchTable(analysis, presentation);
  ForEachLaunch(analysis, dispatches, [&](const SelectedLaunch& launch) {
    table.rows.push_back(DispatchRow(analysis, launch, presentation));
  });
  return table;
}

Table StreamedDispatchTable(const Analysis& analysis, const Presentation& presentation) {
  Table table = EmptyDispatchTable(analysis, presentation);
  table.streamed_rows = [&](const RowSink& take) {
    ForEachLaunch(analysis, [&](const SelectedLaunch& launch) {
      take(DispatchRow(analysis, launch, presentation));
    });
  };
  return table;
}

std::vector<Table> FurtherTopStatsTables(const Analysis& analysis,
                                         const Presentation& presentation) {
  std::vector<Table> tables{DispatchTable(analysis, analysis.top_dispatches, presentation),
                            HistogramTable(analysis, presentation),
                            ClassTable(analysis, presentation), RankTable(analysis, presentation)};
  tables.front().title = "Top Dispatches";
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

Table SystemInfoTable(const Device& device) {
  Table table{"1.1", "System Info", {"Property", "Value"}};
  for (const Property& property : device.properties) {
    if (property.value.empty()) continue;
    table.rows.push_back({TextCell(property.name), TextCell(property.value)});
  }
  return table;
}

}  // namespace ridge
