#include "view/grafana/panels.hpp"

#include <nlohmann/json.hpp>

#include "view/grafana/source.hpp"

namespace ridge::grafana {
namespace {

// Panels that name no version are taken to be in an older format, and converted.
constexpr std::string_view kGrafanaVersion = "11.6.0";

// A step starts at its value, so the mappings keep exactly 50 and 90 in the band below.
constexpr std::string_view kLoadSettings = R"({
  "unit": "percent", "min": 0, "max": 100, "color": {"mode": "thresholds"},
  "thresholds": {"mode": "absolute", "steps": [
    {"color": "green", "value": null}, {"color": "yellow", "value": 50},
    {"color": "red", "value": 90}]},
  "mappings": [{"type": "value", "options": {"50": {"color": "green"}, "90": {"color": "yellow"}}}]
})";

constexpr std::string_view kChartOptions = R"({
  "legend": {"showLegend": true, "displayMode": "list", "placement": "bottom", "calcs": []},
  "tooltip": {"mode": "single", "sort": "none"}
})";

Json SettingsOf(Kind kind) {
  if (kind == Kind::kLoad) return Json::parse(kLoadSettings);
  if (kind == Kind::kNanoseconds) return {{"unit", "ns"}};
  return Json::object();
}

Json Matcher(const std::string& id, const std::string& name) {
  return {{"id", id}, {"options", name}};
}

void Override(const std::string& heading, const Json& settings, Json& panel) {
  Json properties = Json::array();
  for (const auto& [id, value] : settings.items())
    properties.push_back({{"id", id}, {"value", value}});
  if (properties.empty()) return;
  panel["fieldConfig"]["overrides"].push_back(
      {{"matcher", Matcher("byName", heading)}, {"properties", properties}});
}

// Infinity returns the fields in alphabetical order.
void KeepOrder(const std::vector<Column>& columns, Json& panel) {
  Json places;
  for (size_t i = 0; i < columns.size(); ++i) places[columns[i].heading] = i;
  panel["transformations"].push_back({{"id", "organize"}, {"options", {{"indexByName", places}}}});
}

// Makes a series of each value that `heading` has in one query's rows.
void SplitIntoSeries(const std::string& reference, const std::string& heading, Json& panel) {
  panel["transformations"].push_back({{"id", "partitionByValues"},
                                      {"filter", Matcher("byRefId", reference)},
                                      {"options", {{"fields", Json::array({heading})}}}});
}

}  // namespace

Json DataSourceReference() { return {{"type", kSourceType}, {"uid", kSourceUid}}; }

Json InfinityQuery(const std::string& route, const std::vector<Column>& columns,
                   const std::string& reference) {
  Json query = Json::parse(R"({
    "type": "json", "source": "url", "parser": "backend", "format": "table", "root_selector": "",
    "url_options": {"method": "GET"}
  })");
  query["refId"] = reference;
  query["url"] = std::string(kRoutePrefix) + route;
  for (const Column& column : columns) {
    query["columns"].push_back({{"selector", column.field},
                                {"text", column.heading},
                                {"type", column.kind == Kind::kText ? "string" : "number"}});
  }
  return query;
}

Json BasicPanel(const std::string& type, const std::string& route,
                const std::vector<Column>& columns) {
  Json panel{{"type", type},
             {"pluginVersion", kGrafanaVersion},
             {"datasource", DataSourceReference()},
             {"targets", Json::array({InfinityQuery(route, columns)})},
             {"fieldConfig", Json::parse(R"({"defaults": {}, "overrides": []})")}};
  for (const Column& column : columns) Override(column.heading, SettingsOf(column.kind), panel);
  return panel;
}

Json TablePanel(const std::string& route, const std::vector<Column>& columns) {
  Json panel = BasicPanel("table", route, columns);
  panel["options"] = Json::parse(R"({"showHeader": true, "cellHeight": "sm", "frameIndex": 0})");
  panel["fieldConfig"]["defaults"]["custom"] =
      Json::parse(R"({"align": "auto", "cellOptions": {"type": "auto"}, "inspect": true,
                      "minWidth": 80})");
  for (const Column& column : columns) {
    Json settings = Json::object();
    if (column.width > 0) settings["custom.width"] = column.width;
    if (column.kind == Kind::kLoad) {
      settings["custom.cellOptions"] =
          Json::parse(R"({"type": "gauge", "mode": "basic", "valueDisplayMode": "text"})");
    }
    Override(column.heading, settings, panel);
  }
  KeepOrder(columns, panel);
  return panel;
}

Json BarChartPanel(const std::string& route, const std::vector<Column>& columns) {
  Json panel = BasicPanel("barchart", route, columns);
  panel["fieldConfig"]["defaults"]["color"]["mode"] = "palette-classic";
  Json& options = panel["options"] = Json::parse(kChartOptions);
  options.update(Json::parse(R"({
    "orientation": "vertical", "stacking": "none", "showValue": "auto", "fullHighlight": false,
    "barWidth": 0.9, "groupWidth": 0.8, "xTickLabelRotation": 0, "xTickLabelMaxLength": 0,
    "xTickLabelSpacing": 100
  })"));
  options["xField"] = columns.front().heading;
  if (columns.back().kind == Kind::kLoad) options["colorByField"] = columns.back().heading;
  KeepOrder(columns, panel);
  return panel;
}

Json LoadBarsPanel(const std::string& route) {
  Json panel =
      BasicPanel("bargauge", route, {{"caption", "Metric"}, {"percent", "Percent", Kind::kLoad}});
  panel["fieldConfig"]["defaults"]["noValue"] = "n/a";
  panel["options"] = Json::parse(R"({
    "reduceOptions": {"values": true, "calcs": [], "fields": "Percent", "limit": 200},
    "orientation": "horizontal", "displayMode": "basic", "valueMode": "text", "showUnfilled": true,
    "namePlacement": "left", "sizing": "manual", "minVizWidth": 8, "minVizHeight": 16,
    "maxVizHeight": 32, "legend": {"showLegend": false, "placement": "bottom", "calcs": []}
  })");
  return panel;
}

Json RooflinePanel(const std::string& roofs_route, const std::string& points_route) {
  const Column intensity{"intensity", "Operations per byte", Kind::kNumber};
  Json panel = BasicPanel("xychart", roofs_route,
                          {{"roof", "Name"}, intensity, {"rate", "Roof", Kind::kNumber}});
  panel["targets"].push_back(InfinityQuery(
      points_route,
      {{"level", "Level"}, {"kernel", "Kernel"}, intensity, {"rate", "Kernels at", Kind::kNumber}},
      "B"));
  SplitIntoSeries("A", "Name", panel);
  SplitIntoSeries("B", "Level", panel);
  panel["fieldConfig"]["defaults"] = Json::parse(R"({
    "color": {"mode": "palette-classic"},
    "custom": {"show": "points", "pointSize": {"fixed": 10}, "fillOpacity": 80,
               "axisLabel": "GOP/s", "scaleDistribution": {"type": "log", "log": 10}}
  })");
  Override("Roof", {{"custom.show", "lines"}}, panel);
  Override(intensity.heading, {{"custom.axisLabel", intensity.heading}}, panel);
  Json& options = panel["options"] = Json::parse(kChartOptions);
  options["mapping"] = "auto";
  options["series"][0]["x"]["matcher"] = Matcher("byName", intensity.heading);
  return panel;
}

}  // namespace ridge::grafana
