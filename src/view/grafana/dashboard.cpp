#include "view/grafana/dashboard.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "view/grafana/grid.hpp"
#include "view/grafana/memory_canvas.hpp"
#include "view/grafana/source.hpp"
#include "view/grafana/variables.hpp"
#include "view/grafana/vendor_layout.hpp"
#include "view/text/sections/metric_tables.hpp"

namespace ridge::grafana {
namespace {

// A column of one of the report's own tables.
Column Heading(const std::string& heading, Kind kind = Kind::kText, int width = 0) {
  return {FieldName(heading), heading.substr(0, heading.find('(')), kind, width};
}

std::vector<Column> DispatchColumns() {
  return {Heading("Dispatch", Kind::kNumber, 90),
          Heading("Kernel"),
          Heading("GPU", Kind::kNumber, 60),
          Heading("Grid", Kind::kNumber),
          Heading("Workgroup", Kind::kNumber),
          Heading("Time(ns)", Kind::kNanoseconds),
          Heading("Estimated")};
}

std::vector<Column> MetricColumns(const TableLayout& table) {
  std::vector<Column> columns{{"id", "Id", Kind::kText, 80}, {"label", "Metric", Kind::kText, 300}};
  // An estimate has no statistic but its average.
  columns.push_back({"avg", "Avg", Kind::kNumber, 130});
  for (const Statistic statistic : table.statistics) {
    if (statistic == Statistic::kAvg || statistic == Statistic::kPercentOfPeak) continue;
    columns.push_back({std::string(Name(statistic)), std::string(StatisticHeading(statistic)),
                       Kind::kNumber, 130});
  }
  columns.push_back({"unit", "Unit", Kind::kText, 170});
  const bool has_peak = std::ranges::count(table.statistics, Statistic::kPercentOfPeak) > 0;
  if (has_peak || std::ranges::count(table.entries, "percent", &Entry::unit) > 0) {
    columns.push_back({"percent", has_peak ? "Pct of Peak" : "Percent", Kind::kLoad, 180});
  }
  columns.push_back({"note", "Note", Kind::kText, 300});
  if (!table.per) columns.push_back({"meaning", "Meaning"});
  return columns;
}

std::vector<Column> InstanceColumns(const TableLayout& table) {
  std::vector<Column> columns{{"caption", std::string(NamesOf(*table.per).heading)}};
  for (const Entry& entry : table.entries) {
    const bool is_load = table.entries.size() == 1 && entry.unit == "percent";
    columns.push_back({FieldName(entry.name), entry.column.empty() ? table.title : entry.column,
                       is_load ? Kind::kLoad : Kind::kNumber});
  }
  return columns;
}

class Composer {
 public:
  Composer(const Catalog& catalog, Maker maker)
      : catalog_(catalog), maker_(maker), layout_(VendorLayout(catalog, maker)) {}

  Json Compose() {
    grid_.Add("Selection", StatusPanel(SelectionParameters(Side::kCurrent)), kWhole, 5);
    for (const BlockLayout& block : layout_.blocks) AddBlock(block);
    AddComparison();

    return Json(R"({
      "uid": ?, "title": ?, "schemaVersion": 41, "tags": ["ridge"], "editable": true,
      "timepicker": {"hidden": true},
      "links": [{"type": "dashboards", "tags": ["ridge"], "title": "", "includeVars": true,
                 "asDropdown": false, "keepTime": false, "targetBlank": false,
                 "icon": "dashboard", "tooltip": ""}],
      "templating": {"list": ?}, "panels": ?
    })",
                Format("ridge-{}", Name(maker_)), Format("Ridge: {} GPUs", Title(maker_)),
                Variables(layout_), grid_.Panels());
  }

 private:
  static std::string Route(std::string_view name, Side side, std::string_view more = "") {
    return Format("{}?{}{}", name, SelectionParameters(side), more);
  }

  [[nodiscard]] std::string TableRoute(std::string_view name, const TableLayout& table,
                                       Side side = Side::kCurrent) const {
    return Route(name, side,
                 Format("{}&vendor={}&table={}", kNormalizationParameter, Name(maker_), table.id));
  }

  [[nodiscard]] Panel StatusPanel(const std::string& parameters) const {
    return TablePanel(Format("status?{}{}&vendor={}", parameters, kTopParameter, Name(maker_)),
                      {{"message", "Message"}}, /*with_headings=*/false);
  }

  void AddBlock(const BlockLayout& block) {
    const bool has_tables = std::ranges::count(layout_.tables, block.id, &TableLayout::block) > 0;
    if (!has_tables && block.id != kTopStatsBlock && block.id != kSystemInfoBlock) return;
    grid_.AddRow(Format("{}. {}", block.id, block.title),
                 block.id == kTopStatsBlock || block.id == kSpeedOfLightBlock);
    if (block.id == kTopStatsBlock) AddTopStats();
    if (block.id == kSystemInfoBlock) AddForBothSides("System Info", SystemPanel);
    if (block.id == kRooflineBlock) AddRoofline();
    for (const TableLayout& table : layout_.tables) {
      if (table.block == block.id) AddTable(table);
    }
  }

  void AddForBothSides(const std::string& title, Panel (*make)(Side)) {
    grid_.Add(title, make(Side::kCurrent), kHalf, 14);
    grid_.Add(title + " of the Baseline", make(Side::kBaseline), kHalf, 14);
  }

  static Panel SystemPanel(Side side) {
    return TablePanel(Route("system", side), {Heading("Property"), Heading("Value")});
  }

  static Panel DispatchListPanel(Side side) {
    Panel panel = TablePanel(Route("dispatches", side), DispatchColumns());
    panel.members.Add(R"({"description": ?})",
                      Format("The first {} that pass the filters.", kMostDispatches));
    return panel;
  }

  static Panel RooflineOf(Side side) {
    return RooflinePanel(Route("roofs", side, kTopParameter), Route("marks", side, kTopParameter));
  }

  void AddTopStats() {
    const auto route = [](std::string_view name) {
      return Route(name, Side::kCurrent, kTopParameter);
    };
    grid_.Add("Top Kernels",
              TablePanel(route("top-kernels"), {Heading("#", Kind::kNumber, 50),
                                                Heading("Kernel", Kind::kText, 300),
                                                Heading("Count", Kind::kNumber, 90),
                                                Heading("Sum(ns)", Kind::kNanoseconds, 100),
                                                Heading("Mean(ns)", Kind::kNanoseconds, 100),
                                                Heading("Median(ns)", Kind::kNanoseconds, 100),
                                                {"pct", "Share of Time", Kind::kLoad, 180},
                                                Heading("Limit", Kind::kText, 100),
                                                Heading("Estimated", Kind::kText, 200),
                                                {"name", "Full Name"}}),
              kWhole);
    Panel findings =
        TablePanel(route("findings"), {Heading("Kernel", Kind::kText, 300),
                                       {"speedup_low", "Speed-up from", Kind::kNumber, 130},
                                       {"speedup_high", "Up to", Kind::kNumber, 90},
                                       {"message", "Finding"}});
    findings.defaults.Add(R"({"noValue": "No rule applies, or its counters are missing."})");
    grid_.Add("Findings", findings, kWhole, 7);
    grid_.Add(
        "Kernel Time Histogram",
        BarChartPanel(route("histogram"), {{"bin", "Time"}, {"count", "Launches", Kind::kNumber}}),
        kHalf);
    grid_.Add("Top Dispatches", TablePanel(route("top-dispatches"), DispatchColumns()), kHalf);
    grid_.AddRow("0. Dispatch Lists", false);
    AddForBothSides("Dispatches", DispatchListPanel);
  }

  void AddRoofline() {
    AddForBothSides("Roofline", RooflineOf);
    std::vector<Column> columns{Heading("Kernel"), Heading("Type"),
                                Heading("GOP/s", Kind::kNumber)};
    for (const RoofDefinition& roof : catalog_.roofs) {
      if (roof.data_type.empty())
        columns.push_back(Heading(ToUpper(roof.name) + " OP/B", Kind::kNumber));
    }
    columns.insert(columns.end(),
                   {Heading("Pct of roof", Kind::kLoad), Heading("Roof"), Heading("Estimated")});
    grid_.Add("Roofline Points",
              TablePanel(Route("points", Side::kCurrent, kTopParameter), columns), 16);
    grid_.Add("Ceilings",
              TablePanel(Route("ceilings", Side::kCurrent, kTopParameter),
                         {Heading("Ceiling"), Heading("Value", Kind::kNumber), Heading("Unit"),
                          Heading("Source")}),
              8);
  }

  void AddTable(const TableLayout& table) {
    constexpr int kTallest = 22;
    const std::string title = Format("{} {}", table.id, table.title);
    const int height =
        table.per ? kUsualHeight : std::min(static_cast<int>(table.entries.size()) + 3, kTallest);
    if (table.is_memory_chart) {
      Device device{.maker = maker_};
      catalog_.Describe(device);
      const Canvas canvas = MemoryCanvas(TableRoute("memory-chart", table), table, device);
      grid_.Add(table.title, canvas.panel, kWhole, canvas.height);
    } else if (table.per) {
      grid_.Add(Format("{} by {}", table.title, NamesOf(*table.per).noun),
                BarChartPanel(TableRoute("instances", table), InstanceColumns(table)), kWhole, 8);
    } else if (table.title.ends_with("Speed-of-Light")) {
      grid_.Add(table.title, LoadBarsPanel(TableRoute("loads", table)), kWhole, height * 2 / 3 + 1);
    }
    grid_.Add(title, TablePanel(TableRoute("metrics", table), MetricColumns(table)), kWhole,
              height);
  }

  void AddComparison() {
    grid_.AddRow("Current against Baseline", false);
    grid_.Add("Verdict", StatusPanel(ComparisonParameters()), kWhole, 6);
    grid_.Add("Paired Kernels",
              TablePanel(Format("pairs?{}{}", ComparisonParameters(), kTopParameter),
                         {{"baseline_kernel", "Baseline Kernel"},
                          {"kernel", "Kernel"},
                          {"baseline_ns", "Baseline", Kind::kNanoseconds},
                          {"current_ns", "Current", Kind::kNanoseconds},
                          Heading("Verdict"),
                          Heading("Paired by")}),
              kWhole, 8);
    Panel changes = TablePanel(Format("changes?{}{}&block=${{{}:csv}}", ComparisonParameters(),
                                      kNormalizationParameter, kCompareVariable),
                               {Heading("Id", Kind::kText, 80),
                                Heading("Table"),
                                Heading("Metric"),
                                Heading("Baseline", Kind::kNumber),
                                Heading("Current", Kind::kNumber),
                                Heading("Change", Kind::kNumber),
                                {"change_percent", "Change %", Kind::kNumber},
                                Heading("Unit"),
                                Heading("Note")});
    changes.members.Add(R"({"repeat": ?, "repeatDirection": "v"})", kCompareVariable);
    grid_.Add(Format("Changes in ${{{}:text}}", kCompareVariable), changes, kWhole, 14);
  }

  const Catalog& catalog_;
  Maker maker_;
  Layout layout_;
  Grid grid_;
};

}  // namespace

std::string DashboardJson(const Catalog& catalog, Maker maker) {
  return Composer(catalog, maker).Compose().Indented();
}

}  // namespace ridge::grafana
