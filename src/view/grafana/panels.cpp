#include "view/grafana/panels.hpp"

#include "view/grafana/source.hpp"

namespace ridge::grafana {
namespace {

// Panels that name no version are taken to be in an older format, and converted.
constexpr std::string_view kGrafanaVersion = "11.6.0";

constexpr std::string_view kChartOptions = R"({
  "legend": {"showLegend": true, "displayMode": "list", "placement": "bottom", "calcs": []},
  "tooltip": {"mode": "single", "sort": "none"}
})";

Json Matcher(std::string_view id, std::string_view name) {
  return Json(R"({"id": ?, "options": ?})", id, name);
}

Json Property(std::string_view id, const auto& value) {
  return Json(R"({"id": ?, "value": ?})", id, value);
}

void Override(const std::string& heading, const std::vector<Json>& properties, Panel& panel) {
  if (properties.empty()) return;
  panel.overrides.emplace_back(R"({"matcher": ?, "properties": ?})", Matcher("byName", heading),
                               properties);
}

std::vector<Json> PropertiesOf(Kind kind) {
  if (kind == Kind::kNanoseconds) return {Property("unit", "ns")};
  if (kind != Kind::kLoad) return {};
  // A step starts at its value, so the mappings keep exactly 50 and 90 in the band below.
  return {Property("unit", "percent"),
          Property("min", 0),
          Property("max", 100),
          Property("color", Json(R"({"mode": "thresholds"})")),
          Property("thresholds", Json(R"({"mode": "absolute", "steps": [
            {"color": "green", "value": null}, {"color": "yellow", "value": 50},
            {"color": "red", "value": 90}]})")),
          Property("mappings", Json(R"([{"type": "value", "options": {
            "50": {"color": "green"}, "90": {"color": "yellow"}}}])"))};
}

// Infinity returns the fields in alphabetical order.
void KeepOrder(const std::vector<Column>& columns, Panel& panel) {
  Json places("{}");
  for (size_t i = 0; i < columns.size(); ++i) places.Add("{?: ?}", columns[i].heading, i);
  panel.transformations.emplace_back(R"({"id": "organize", "options": {"indexByName": ?}})",
                                     places);
}

// Makes a series of each value that `heading` has in one query's rows.
void SplitIntoSeries(std::string_view reference, std::string_view heading, Panel& panel) {
  panel.transformations.emplace_back(
      R"({"id": "partitionByValues", "filter": ?, "options": {"fields": [?]}})",
      Matcher("byRefId", reference), heading);
}

}  // namespace

Json Panel::Whole() const {
  Json whole = members;
  whole.Add(R"({"targets": ?, "options": ?, "fieldConfig": {"defaults": ?, "overrides": ?}})",
            targets, options, defaults, overrides);
  if (!transformations.empty()) whole.Add(R"({"transformations": ?})", transformations);
  return whole;
}

Json DataSourceReference() { return Json(R"({"type": ?, "uid": ?})", kSourceType, kSourceUid); }

Json InfinityQuery(const std::string& route, const std::vector<Column>& columns,
                   const std::string& reference) {
  std::vector<Json> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) {
    fields.emplace_back(R"({"selector": ?, "text": ?, "type": ?})", column.field, column.heading,
                        column.kind == Kind::kText ? "string" : "number");
  }
  return Json(R"({
    "type": "json", "source": "url", "parser": "backend", "format": "table", "root_selector": "",
    "url_options": {"method": "GET"}, "refId": ?, "url": ?, "columns": ?
  })",
              reference, std::string(kRoutePrefix) + route, fields);
}

Panel BasicPanel(const std::string& type, const std::string& route,
                 const std::vector<Column>& columns) {
  Panel panel{Json(R"({"type": ?, "pluginVersion": ?, "datasource": ?})", type, kGrafanaVersion,
                   DataSourceReference())};
  panel.targets.push_back(InfinityQuery(route, columns));
  for (const Column& column : columns) Override(column.heading, PropertiesOf(column.kind), panel);
  return panel;
}

Panel TablePanel(const std::string& route, const std::vector<Column>& columns, bool with_headings) {
  Panel panel = BasicPanel("table", route, columns);
  panel.options.Add(R"({"showHeader": ?, "cellHeight": "sm", "frameIndex": 0})", with_headings);
  panel.defaults.Add(R"({"custom": {
    "align": "auto", "cellOptions": {"type": "auto"}, "inspect": true, "minWidth": 80}})");
  const Json gauge(R"({"type": "gauge", "mode": "basic", "valueDisplayMode": "text"})");
  for (const Column& column : columns) {
    std::vector<Json> properties;
    if (column.width > 0) properties.push_back(Property("custom.width", column.width));
    if (column.kind == Kind::kLoad) properties.push_back(Property("custom.cellOptions", gauge));
    Override(column.heading, properties, panel);
  }
  KeepOrder(columns, panel);
  return panel;
}

Panel BarChartPanel(const std::string& route, const std::vector<Column>& columns) {
  Panel panel = BasicPanel("barchart", route, columns);
  panel.defaults.Add(R"({"color": {"mode": "palette-classic"}})");
  panel.options.Add(kChartOptions)
      .Add(R"({
    "orientation": "vertical", "stacking": "none", "showValue": "auto", "fullHighlight": false,
    "barWidth": 0.9, "groupWidth": 0.8, "xTickLabelRotation": 0, "xTickLabelMaxLength": 0,
    "xTickLabelSpacing": 100, "xField": ?
  })",
           columns.front().heading);
  if (columns.back().kind == Kind::kLoad) {
    panel.options.Add(R"({"colorByField": ?})", columns.back().heading);
  }
  KeepOrder(columns, panel);
  return panel;
}

Panel LoadBarsPanel(const std::string& route) {
  Panel panel =
      BasicPanel("bargauge", route, {{"caption", "Metric"}, {"percent", "Percent", Kind::kLoad}});
  panel.defaults.Add(R"({"noValue": "n/a"})");
  panel.options.Add(R"({
    "reduceOptions": {"values": true, "calcs": [], "fields": "Percent", "limit": 200},
    "orientation": "horizontal", "displayMode": "basic", "valueMode": "text", "showUnfilled": true,
    "namePlacement": "left", "sizing": "manual", "minVizWidth": 8, "minVizHeight": 16,
    "maxVizHeight": 32, "legend": {"showLegend": false, "placement": "bottom", "calcs": []}
  })");
  return panel;
}

Panel RooflinePanel(const std::string& roofs_route, const std::string& points_route) {
  const Column intensity{"intensity", "Operations per byte", Kind::kNumber};
  Panel panel = BasicPanel("xychart", roofs_route,
                           {{"roof", "Name"}, intensity, {"rate", "Roof", Kind::kNumber}});
  panel.targets.push_back(InfinityQuery(
      points_route,
      {{"level", "Level"}, {"kernel", "Kernel"}, intensity, {"rate", "Kernels at", Kind::kNumber}},
      "B"));
  panel.options.Add(kChartOptions)
      .Add(R"({"mapping": "auto", "series": [{"x": {"matcher": ?}}]})",
           Matcher("byName", intensity.heading));
  panel.defaults.Add(R"({"color": {"mode": "palette-classic"}, "custom": {
    "show": "points", "pointSize": {"fixed": 10}, "fillOpacity": 80, "axisLabel": "GOP/s",
    "scaleDistribution": {"type": "log", "log": 10}}})");
  SplitIntoSeries("A", "Name", panel);
  SplitIntoSeries("B", "Level", panel);
  Override("Roof", {Property("custom.show", "lines")}, panel);
  Override(intensity.heading, {Property("custom.axisLabel", intensity.heading)}, panel);
  return panel;
}

}  // namespace ridge::grafana
