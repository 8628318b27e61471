#include "view/grafana/dashboard.hpp"

#include <algorithm>
#include <map>
#include <span>

#include <yaml-cpp/yaml.h>

#include "base/format.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "view/grafana/deployment.hpp"
#include "view/grafana/memory_canvas.hpp"
#include "view/grafana/source.hpp"
#include "view/grafana/vendor_layout.hpp"
#include "view/text/sections/metric_tables.hpp"

namespace ridge::grafana {
namespace {

std::vector<Column> MetricColumns(const TableLayout& table) {
  std::vector<Column> columns{{"id", "Id", "text", 80}, {"label", "Metric", "text", 300}};
  // An estimate has no statistic but its average.
  columns.push_back({"avg", "Avg", "number", 130});
  for (const Statistic statistic : table.statistics) {
    if (statistic == Statistic::kAvg || statistic == Statistic::kPercentOfPeak) continue;
    columns.push_back(
        {std::string(Name(statistic)), std::string(StatisticHeading(statistic)), "number", 130});
  }
  columns.push_back({"unit", "Unit", "text", 170});
  const bool has_peak = std::ranges::count(table.statistics, Statistic::kPercentOfPeak) > 0;
  if (has_peak || std::ranges::count(table.entries, "percent", &Entry::unit) > 0) {
    columns.push_back({"percent", has_peak ? "Pct of Peak" : "Percent", "load", 180});
  }
  columns.push_back({"note", "Note", "text", 300});
  if (!table.per) columns.push_back({"meaning", "Meaning"});
  return columns;
}

std::vector<Column> InstanceColumns(const TableLayout& table) {
  std::vector<Column> columns{{"caption", std::string(NamesOf(*table.per).heading)}};
  for (const Entry& entry : table.entries) {
    const bool is_load = table.entries.size() == 1 && entry.unit == "percent";
    columns.push_back({FieldName(entry.name), entry.column.empty() ? table.title : entry.column,
                       is_load ? "load" : "number"});
  }
  return columns;
}

// Adds an option to the query of a variable, in which commas separate them.
void AddOption(std::string_view text, std::string_view value, std::string& query) {
  if (!query.empty()) query += ',';
  for (const char c : Format("{} : {}", text, value)) query += c == ',' ? "\\," : std::string(1, c);
}

class Composer {
 public:
  Composer(const Catalog& catalog, Maker maker)
      : catalog_(catalog), maker_(maker), layout_(VendorLayout(catalog, maker)) {
    parameters_["vendor"] = Format("vendor={}", Name(maker));
  }

  Json Compose() {
    grid_.Add(FixedPanels("selection"));
    for (const BlockLayout& block : layout_.blocks) AddBlock(block);
    grid_.AddRow("Current against Baseline", false, FixedPanels("comparison"));

    std::string normalizations;
    for (const std::string_view name : kNormalizationNames) {
      AddOption(Format("per {}", Split(name, '_').back()), name, normalizations);
    }
    blanks_.insert({{"uid", Format("ridge-{}", Name(maker_))},
                    {"title", Format("Ridge: {} GPUs", Title(maker_))},
                    {"normalizations", normalizations},
                    {"blocks", comparable_blocks_},
                    {"panels", grid_.Panels()}});
    return Piece("dashboard", blanks_);
  }

 private:
  // A route, and then the names of its parameters.
  [[nodiscard]] std::string Url(const std::vector<std::string>& parts) const {
    std::vector<std::string> query;
    for (const std::string& name : std::span(parts).subspan(1))
      query.push_back(parameters_.at(name));
    return Format("{}{}?{}", kRoutePrefix, parts.front(), Join(query, "&"));
  }

  [[nodiscard]] std::vector<Panel> FixedPanels(const std::string& list) const {
    std::vector<Panel> panels;
    for (const YAML::Node& fields : fixed_[list]) {
      Panel& panel = panels.emplace_back(Panel{.look = fields["look"].Scalar()});
      for (const auto& field : fields) Set(field.first.Scalar(), field.second, panel);
    }
    return panels;
  }

  void Set(const std::string& key, const YAML::Node& value, Panel& panel) const {
    if (key == "columns") {
      for (const YAML::Node& column : value) AddColumn(column, panel.columns);
    } else if (key == "width" || key == "height") {
      (key == "width" ? panel.width : panel.height) = value.as<int>();
    } else if (key == "show_header") {
      panel.blanks[key] = value.as<bool>();
    } else {
      panel.blanks[key] =
          value.IsSequence() ? Url(value.as<std::vector<std::string>>()) : value.Scalar();
    }
  }

  void AddColumn(const YAML::Node& column, std::vector<Column>& columns) const {
    if (column.IsMap()) {
      return columns.push_back({column["field"].Scalar(), column["heading"].Scalar(),
                                column["kind"].as<std::string>("text"),
                                column["width"].as<int>(0)});
    }
    for (const RoofDefinition& roof : catalog_.roofs) {
      const std::string intensity = ToUpper(roof.name) + " OP/B";
      if (roof.data_type.empty()) columns.push_back({FieldName(intensity), intensity, "number"});
    }
  }

  void AddBlock(const BlockLayout& block) {
    const std::string title = Format("{}. {}", block.id, block.title);
    const bool has_tables = std::ranges::count(layout_.tables, block.id, &TableLayout::block) > 0;
    if (has_tables) OfferToCompare(title, block.id);
    std::vector<Panel> panels;
    if (block.id == kTopStatsBlock) {
      grid_.AddRow(title, true, FixedPanels("top_stats"));
      panels = FixedPanels("dispatch_lists");
    }
    if (block.id == kSystemInfoBlock) panels = FixedPanels("system_info");
    if (block.id == kRooflineBlock && has_tables) panels = FixedPanels("roofline");
    for (const TableLayout& table : layout_.tables) {
      if (table.block == block.id) AddTable(table, panels);
    }
    if (panels.empty()) return;
    grid_.AddRow(block.id == kTopStatsBlock ? "0. Dispatch Lists" : title,
                 block.id == kSpeedOfLightBlock, panels);
  }

  void OfferToCompare(const std::string& title, int block) {
    const std::string id = std::to_string(block);
    AddOption(title, id, comparable_blocks_);
    if (block != kSpeedOfLightBlock) return;
    blanks_["first_block"] = Piece("option", {{"text", title}, {"value", id}});
  }

  void AddTable(const TableLayout& table, std::vector<Panel>& panels) const {
    constexpr int kTallest = 22;
    const auto add = [&](const std::string& title, const std::string& route, Panel panel) {
      const std::string url = Url({route, "current", "normalization", "vendor"});
      panel.blanks.insert({{"title", title}, {"url", Format("{}&table={}", url, table.id)}});
      panels.push_back(std::move(panel));
    };
    const int height =
        table.per ? kUsualHeight : std::min(static_cast<int>(table.entries.size()) + 3, kTallest);
    if (table.is_memory_chart) {
      Device device{.maker = maker_};
      catalog_.Describe(device);
      add(table.title, "memory-chart", MemoryCanvas(table, device));
    } else if (table.per) {
      add(Format("{} by {}", table.title, NamesOf(*table.per).noun), "instances",
          {.look = "bar_chart", .columns = InstanceColumns(table), .height = 8});
    } else if (table.title.ends_with("Speed-of-Light")) {
      add(table.title, "loads",
          {.look = "load_bars",
           .columns = {{"caption", "Metric"}, {"percent", "Percent", "load"}},
           .height = height * 2 / 3 + 1});
    }
    add(Format("{} {}", table.id, table.title), "metrics",
        {.look = "table", .columns = MetricColumns(table), .height = height});
  }

  const Catalog& catalog_;
  Maker maker_;
  Layout layout_;
  const YAML::Node fixed_ = YAML::Load(std::string(DeployFile("grafana/panels.yaml")));
  std::map<std::string, std::string> parameters_ =
      fixed_["parameters"].as<std::map<std::string, std::string>>();
  std::string comparable_blocks_;
  Blanks blanks_;
  Grid grid_;
};

}  // namespace

std::string DashboardJson(const Catalog& catalog, Maker maker) {
  JsonWriter json(/*indent=*/true);
  json.Verbatim(Composer(catalog, maker).Compose().text);
  return json.Take();
}

}  // namespace ridge::grafana
