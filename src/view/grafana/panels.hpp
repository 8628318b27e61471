#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "view/grafana/json_pattern.hpp"

// Grafana's panels, each with its query. The dashboard gives them their titles and places.
namespace ridge::grafana {

enum class Kind : uint8_t { kText, kNumber, kNanoseconds, kLoad };

// A field of a route's rows, and how to show it. A load is a percentage, coloured by its size.
struct Column {
  std::string field;
  std::string heading;
  Kind kind = Kind::kText;
  int width = 0;  // In a table, in pixels; 0 shares out the rest.
};

// Its parts go by Grafana's names.
struct Panel {
  Json members;  // All but those below.
  std::vector<Json> targets;
  Json options{"{}"};
  Json defaults{"{}"};
  std::vector<Json> overrides;
  std::vector<Json> transformations;

  [[nodiscard]] Json Whole() const;
};

Json DataSourceReference();

// `route` is what follows kRoutePrefix, with its parameters.
Json InfinityQuery(const std::string& route, const std::vector<Column>& columns,
                   const std::string& reference = "A");

// What all the others start from.
Panel BasicPanel(const std::string& type, const std::string& route,
                 const std::vector<Column>& columns);

Panel TablePanel(const std::string& route, const std::vector<Column>& columns,
                 bool with_headings = true);

// The first column names the bars, and each other one is a series.
Panel BarChartPanel(const std::string& route, const std::vector<Column>& columns);

// A bar for each metric that has a percentage.
Panel LoadBarsPanel(const std::string& route);

Panel RooflinePanel(const std::string& roofs_route, const std::string& points_route);

}  // namespace ridge::grafana
