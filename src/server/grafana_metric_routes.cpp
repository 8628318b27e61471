// The rows behind the dashboards' blocks, their roofline and their comparison.

#include <cmath>

#include "base/text.hpp"
#include "server/grafana_rows.hpp"
#include "server/routes.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/grafana/source.hpp"
#include "view/page/shapes.hpp"
#include "view/text/charts/memory_chart.hpp"
#include "view/text/charts/roofline_text.hpp"

namespace ridge {
namespace {

// A dashboard asks for the blocks of all its vendor's chips, so one that this chip lacks is no
// error. Returns null then.
std::shared_ptr<const Report> ReportIfOnChip(Library& library, const Query& query, int block,
                                             std::optional<size_t> top_count) {
  const Catalog& catalog = library.GetCatalog();
  const std::shared_ptr<const Report> timings = BlockReport(library, query, kTopStatsBlock);
  const bool is_on_chip = std::ranges::all_of(timings->workloads, [&](const Analysis& analysis) {
    const LayoutOptions options{.tokens = {std::to_string(block)}};
    return !analysis.kernels.empty() &&
           !MakeLayout(catalog, catalog.LineageOf(analysis.device), options).tables.empty();
  });
  return is_on_chip ? BlockReport(library, query, block, top_count) : nullptr;
}

int BlockOf(const std::string& id) {
  const std::optional<int64_t> block = ParseInteger(Split(id, '.').front());
  if (block >= 0 && block <= INT32_MAX) return static_cast<int>(*block);
  throw UsageError("'{}' is not the id of a block or table", id);
}

// A table's values over the whole selection, or why it has none.
struct TableValues {
  std::shared_ptr<const Report> report;
  std::span<const Entry> entries;
  std::span<const MetricValue> values;
  std::string absence;
};

TableValues ValuesOf(Library& library, const Query& query) {
  const std::string id = query.Required("table");
  const Device device = BlockReport(library, query, kTopStatsBlock)->workloads.back().device;
  if (std::string why = VendorMismatch(query, device); !why.empty()) return {.absence = why};
  if (const auto report = ReportIfOnChip(library, query, BlockOf(id), 0)) {
    const Analysis& analysis = report->workloads.back();
    const std::vector<TableLayout>& tables = analysis.layout.tables;
    if (const auto table = std::ranges::find(tables, id, &TableLayout::id); table != tables.end()) {
      return {report, table->entries, analysis.metrics[table - tables.begin()]};
    }
  }
  return {.absence = MissingText(Missing::kNotOnThisChip)};
}

double PercentOf(const Entry& entry, const MetricValue& value) {
  if (value.Has(Statistic::kPercentOfPeak)) return value[Statistic::kPercentOfPeak];
  return entry.unit == "percent" ? value[Statistic::kAvg] : kUnknown;
}

std::string NoteOn(const MetricValue& value) {
  if (value.missing) return MissingText(*value.missing);
  return value.estimate ? EstimateText(*value.estimate) : "";
}

Table Metrics(const TableValues& from) {
  const auto value = [&](const Entry& entry) { return &from.values[&entry - from.entries.data()]; };
  const auto percent = [&](const Entry& entry) { return PercentOf(entry, *value(entry)); };
  std::string columns = "label=whole_label id name unit meaning note percent";
  for (const std::string_view name : kStatisticNames) columns += Format(" values.{}", name);
  Table table = DeclaredRows<Entry>(from.entries,
                                    {tables::EntryShape(),
                                     {"whole_label", page::WholeLabel},
                                     {"meaning", &Entry::doc},
                                     {"percent", percent},
                                     {value, {tables::ValueShape(), {"note", NoteOn}}}},
                                    columns);
  if (!from.absence.empty()) table.rows.push_back({TextCell(from.absence)});
  return table;
}

// What a chart says in place of its bars.
std::string AbsenceOf(const TableValues& from) {
  return from.values.empty() ? from.absence
                             : MissingText(from.values[0].missing.value_or(Missing::kNoActivity));
}

// A bar has only its caption to say that it is an estimate.
Cell Caption(const std::string& label, const std::optional<Estimate>& estimate) {
  return TextCell(estimate ? label + ", estimate" + ShareSuffix(estimate->time_coverage) : label);
}

Table Loads(const TableValues& from) {
  Table table{.headings = {"label", "percent", "caption"}};
  for (size_t i = 0; i < from.entries.size(); ++i) {
    const double percent = PercentOf(from.entries[i], from.values[i]);
    if (std::isnan(percent)) continue;
    const std::string& label = from.entries[i].label;
    table.rows.push_back(
        {TextCell(label), NumberCell(percent), Caption(label, from.values[i].estimate)});
  }
  if (table.rows.empty()) {
    table.rows.push_back({TextCell(AbsenceOf(from)), Cell(), TextCell(AbsenceOf(from))});
  }
  return table;
}

Table Instances(const TableValues& from) {
  Table table{.headings = {"instance", "caption"}};
  std::optional<Estimate> weakest;
  for (size_t i = 0; i < from.entries.size(); ++i) {
    const Entry& entry = from.entries[i];
    if (entry.instance < 0)
      throw UsageError("that table has no row for each channel, engine or CU");
    const std::string label = std::to_string(entry.instance);
    if (i == 0 || entry.instance != from.entries[i - 1].instance) {
      table.rows.push_back({TextCell(label), Cell()});
      weakest.reset();
    }
    weakest = Weaker(weakest, from.values[i].estimate);
    table.rows.back()[1] = Caption(label, weakest);
    if (table.rows.size() == 1) table.headings.push_back(entry.name);
    table.rows.back().push_back(
        Estimated(NumberCell(from.values[i][Statistic::kAvg]), from.values[i].estimate));
  }
  if (std::ranges::all_of(from.values,
                          [](const MetricValue& value) { return value.missing.has_value(); })) {
    table.rows = {{TextCell(AbsenceOf(from)), TextCell(AbsenceOf(from))}};
  }
  return WithEstimateColumn(std::move(table));
}

// One row, since a Canvas element shows a field's last value.
Table MemoryChart(const TableValues& from) {
  std::optional<Estimate> weakest;
  for (const MetricValue& value : from.values) weakest = Weaker(weakest, value.estimate);
  Table table{.headings = {"note"}};
  Row& row = table.rows.emplace_back(Row{
      TextCell(!from.absence.empty() ? from.absence
               : weakest ? Format("~ marks an estimate; each describes at least {} of the time.",
                                  ShareText(weakest->time_coverage))
                         : "The table below gives the units.")});
  for (size_t i = 0; i < from.entries.size(); ++i) {
    const Entry& entry = from.entries[i];
    const std::string field = grafana::ChartFieldName(entry);
    if (field.empty()) continue;
    table.headings.push_back(field);
    row.push_back(TextCell(ChartFigureText(entry, from.values[i])));
    if (entry.unit != "percent") continue;
    table.headings.push_back(field + "_percent");
    row.push_back(NumberCell(from.values[i][Statistic::kAvg]));
  }
  return table;
}

std::string NoteOnBoth(const Change& change) {
  const std::string before = NoteOn(*change.baseline);
  std::string after = NoteOn(*change.current);
  if (before == after) return after;
  return Format("{}; now {}", before.empty() ? "measured" : before,
                after.empty() ? "measured" : after);
}

Table Changes(Library& library, const Query& query) {
  std::ignore = query.Required("baseline");
  const auto report = ReportIfOnChip(library, query, BlockOf(query.Required("block")), 0);
  std::vector<Change> changes;
  if (report) {
    const Analysis& baseline = report->workloads.front();
    const Analysis& current = report->workloads.back();
    changes = ChangesBetween(baseline.layout, baseline, current.layout, current);
  }
  Table table = DeclaredRows<Change>(
      changes,
      {tables::ChangeShape(),
       {&Change::entry, {{"metric", page::WholeLabel}, {"id", &Entry::id}}},
       {&Change::table, {{"table", &TableLayout::title}}},
       {"note", NoteOnBoth}},
      "metric id name table baseline current change=absolute change_percent=percent unit note");
  if (table.rows.empty())
    table.rows.push_back({TextCell("The GPUs share no metric of this block.")});
  return table;
}

Row PlotRow(PlotPoint point, std::string_view name) {
  return {NumberCell(std::pow(10, point.x)), NumberCell(std::pow(10, point.y)), TextCell(name)};
}

// Both ends of each.
Table Roofs(const Report& report) {
  Table table{.headings = {"intensity", "rate", "roof"}};
  const RooflinePlot plot =
      PlotRoofline(report, report.workloads.size() - 1).value_or(RooflinePlot());
  for (const PlotRoof& roof : plot.roofs) {
    table.rows.insert(table.rows.end(),
                      {PlotRow(roof.from, roof.label), PlotRow(roof.to, roof.label)});
  }
  return table;
}

Table Marks(const Report& report) {
  Table table{.headings = {"intensity", "rate", "level", "kernel"}};
  const RooflinePlot plot =
      PlotRoofline(report, report.workloads.size() - 1).value_or(RooflinePlot());
  for (const PlotMark& mark : plot.marks) {
    table.rows.push_back(PlotRow(mark.at, plot.levels[mark.level]));
    table.rows.back().push_back(TextCell(plot.legend[mark.entry].text));
  }
  return table;
}

Table Points(const Report& report) {
  return WithEstimateColumn(RooflinePointTable(report.workloads.back()));
}
Table Ceilings(const Report& report) { return CeilingTable(*report.workloads.back().roofline); }

}  // namespace

void AddGrafanaMetricRoutes(Router& router, Library& library) {
  for (const auto& route :
       {std::pair("metrics", &Metrics), std::pair("loads", &Loads),
        std::pair("instances", &Instances), std::pair("memory-chart", &MemoryChart)}) {
    AddRowsRoute(router, route.first, {"table", "vendor"},
                 [&library, make = route.second](const Query& query) {
                   return make(ValuesOf(library, query));
                 });
  }
  for (const auto& route : {std::pair("roofs", &Roofs), std::pair("marks", &Marks),
                            std::pair("points", &Points), std::pair("ceilings", &Ceilings)}) {
    AddRowsRoute(router, route.first, {}, [&library, make = route.second](const Query& query) {
      const auto report = ReportIfOnChip(library, query, kRooflineBlock, std::nullopt);
      return report ? make(*report) : Table();
    });
  }
  AddRowsRoute(router, "changes", {}, [&](const Query& query) { return Changes(library, query); });
}

}  // namespace ridge
