#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

// Grafana's panels, each with its query. The dashboard gives them their titles and places.
namespace ridge::grafana {

using Json = nlohmann::ordered_json;

enum class Kind : uint8_t { kText, kNumber, kNanoseconds, kLoad };

// A field of a route's rows, and how to show it. A load is a percentage, coloured by its size.
struct Column {
  std::string field;
  std::string heading;
  Kind kind = Kind::kText;
  int width = 0;  // In a table, in pixels; 0 shares out the rest.
};

Json DataSourceReference();

// `route` is what follows kRoutePrefix, with its parameters.
Json InfinityQuery(const std::string& route, const std::vector<Column>& columns,
                   const std::string& reference = "A");

// What all the others start from.
Json BasicPanel(const std::string& type, const std::string& route,
                const std::vector<Column>& columns);

Json TablePanel(const std::string& route, const std::vector<Column>& columns);

// The first column names the bars, and each other one is a series.
Json BarChartPanel(const std::string& route, const std::vector<Column>& columns);

// A bar for each metric that has a percentage.
Json LoadBarsPanel(const std::string& route);

Json RooflinePanel(const std::string& roofs_route, const std::string& points_route);

}  // namespace ridge::grafana
