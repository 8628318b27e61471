#include "view/text/sections/metric_tables.hpp"

#include <array>

#include "base/format.hpp"

namespace ridge {
namespace {

constexpr std::array<std::string_view, kStatisticNames.size()> kHeadings{
    "Avg", "Min", "Max", "Q1", "Median", "Q3", "Std Dev", "Peak", "Pct of Peak"};

// A column of numbers: one statistic of one subject.
struct ValueColumn {
  std::string heading;
  std::span<const MetricValue> values;
  Statistic statistic;
  bool is_first;  // Of its subject.
};

std::vector<ValueColumn> ValueColumns(const TableLayout& layout,
                                      std::span<const SubjectValues> subjects) {
  std::vector<ValueColumn> columns;
  if (subjects.size() == 1) {
    std::vector<Statistic> statistics = layout.statistics;
    // An estimate has no statistic but its average.
    const auto is_estimate = [](const MetricValue& value) { return value.estimate.has_value(); };
    if (std::ranges::count(statistics, Statistic::kAvg) == 0 &&
        std::ranges::any_of(subjects.front().values, is_estimate)) {
      statistics.insert(statistics.begin(), Statistic::kAvg);
    }
    for (const Statistic statistic : statistics) {
      columns.push_back({std::string(kHeadings[size_t(statistic)]), subjects.front().values,
                         statistic, columns.empty()});
    }
    return columns;
  }
  for (const SubjectValues& subject : subjects) {
    columns.push_back({subject.heading, subject.values, Statistic::kAvg, true});
    if (std::ranges::count(layout.statistics, Statistic::kPercentOfPeak) > 0) {
      columns.push_back({"% peak", subject.values, Statistic::kPercentOfPeak, false});
    }
  }
  return columns;
}

std::string RowLabel(const Entry& entry) {
  if (entry.instance < 0) return entry.label;
  return Format("{} {}{}{}", NamesOf(entry.dimension).heading, entry.instance,
                entry.column.empty() ? "" : ": ", entry.column);
}

Table RowPerEntry(const TableLayout& layout, std::span<const ValueColumn> columns,
                  bool with_descriptions) {
  Table table{layout.id, layout.title, {"Id", "Metric"}};
  for (const ValueColumn& column : columns) table.headings.push_back(column.heading);
  table.headings.emplace_back("Unit");
  if (with_descriptions) table.headings.emplace_back("Description");

  for (size_t i = 0; i < layout.entries.size(); ++i) {
    const Entry& entry = layout.entries[i];
    Row& row = table.rows.emplace_back(Row{TextCell(entry.id), TextCell(RowLabel(entry))});
    for (const ValueColumn& column : columns) {
      row.push_back(StatisticCell(column.values[i], column.statistic, column.is_first));
    }
    row.push_back(TextCell(entry.unit));
    if (with_descriptions) row.push_back(TextCell(entry.doc));
  }
  return table;
}

// A row per instance, with a column for each quantity.
Table RowPerInstance(const TableLayout& layout, std::span<const MetricValue> values) {
  Table table{layout.id,
              Format("{} ({})", layout.title, layout.entries.front().unit),
              {"Id", std::string(NamesOf(*layout.per).heading)}};
  for (size_t i = 0; i < layout.entries.size(); ++i) {
    const Entry& entry = layout.entries[i];
    if (i == 0 || entry.instance != layout.entries[i - 1].instance) {
      table.rows.push_back({TextCell(entry.id), IntegerCell(entry.instance)});
    }
    if (table.rows.size() == 1) table.headings.push_back(entry.column);
    table.rows.back().push_back(StatisticCell(values[i], Statistic::kAvg));
  }
  return table;
}

}  // namespace

std::string_view StatisticHeading(Statistic statistic) { return kHeadings[size_t(statistic)]; }

Table MetricTable(const TableLayout& layout, std::span<const SubjectValues> subjects,
                  const Presentation& presentation) {
  const bool has_quantities = !layout.entries.front().column.empty();
  Table table =
      has_quantities && subjects.size() == 1
          ? RowPerInstance(layout, subjects.front().values)
          : RowPerEntry(layout, ValueColumns(layout, subjects), presentation.with_descriptions);
  if (presentation.columns.empty()) return table;
  // As in rocprof-compute, columns are numbered from the one after the id, which always stays.
  table.DropColumns([&](size_t column) {
    return column > 0 &&
           std::ranges::count(presentation.columns, static_cast<int>(column) - 1) == 0;
  });
  return table;
}

std::optional<Missing> CommonGap(std::span<const SubjectValues> subjects) {
  std::optional<Missing> gap;
  for (const SubjectValues& subject : subjects) {
    for (const MetricValue& value : subject.values) {
      if (!value.missing || value.missing > Missing::kNotCollected) return std::nullopt;
      gap = std::max(gap, value.missing);
    }
  }
  return gap;
}

}  // namespace ridge
