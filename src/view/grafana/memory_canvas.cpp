#include "view/grafana/memory_canvas.hpp"

#include <algorithm>

#include "view/grafana/source.hpp"
#include "view/text/charts/memory_layout.hpp"

namespace ridge::grafana {
namespace {

constexpr int kFigureColumns = 10;

// In pixels.
constexpr int kColumn = 7;
constexpr int kLine = 20;
constexpr int kMargin = 8;
constexpr int kTop = 2 * kMargin + kLine;  // The note goes above.
constexpr int kGridUnit = 38;              // Of a dashboard's rows.

struct Area {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

Area Scaled(ChartPoint at, int columns, int lines = 1) {
  return {kMargin + at.x * kColumn, kTop + at.y * kLine, columns * kColumn, lines * kLine};
}

// Boxes that abut are drawn a little apart.
Area AreaOf(const ChartBox& box) {
  Area area = Scaled(box.at, box.width, box.height);
  area.height -= kMargin;
  return area;
}

struct Style {
  std::string_view align = "left";
  std::string_view valign = "middle";
  std::string_view background = "transparent";
  Json color{R"({"fixed": "text"})"};
};

Json Element(std::string_view type, std::string_view name, const Area& area, const Json& text,
             const Style& style = {}) {
  return Json(R"({
    "type": ?, "name": ?, "placement": {"left": ?, "top": ?, "width": ?, "height": ?},
    "constraint": {"horizontal": "left", "vertical": "top"}, "background": {"color": {"fixed": ?}},
    "config": {"align": ?, "valign": ?, "size": 13, "color": ?, "text": ?}
  })",
              type, name, area.left, area.top, area.width, area.height, style.background,
              style.align, style.valign, style.color, text);
}

Json FixedText(std::string_view text) { return Json(R"({"mode": "fixed", "fixed": ?})", text); }
Json FieldText(std::string_view field) {
  return Json(R"({"mode": "field", "field": ?, "fixed": ""})", field);
}

// A point of a box's edge runs from 1 at its top to -1 at its bottom.
Json EdgePoint(int side, const ChartBox& box, const ChartArrow& arrow) {
  const int y = Scaled(arrow.path.front(), 1).top + kLine / 2;
  return Json(R"({"x": ?, "y": ?})", side, 1 - 2.0 * (y - AreaOf(box).top) / AreaOf(box).height);
}

// With the arrows that leave it.
Json BoxElement(const ChartBox& box, const MemoryLayout& layout) {
  std::vector<Json> arrows;
  for (const ChartArrow& arrow : layout.arrows) {
    if (arrow.from != box.place) continue;
    const ChartBox& target = *std::ranges::find(layout.boxes, arrow.to, &ChartBox::place);
    arrows.emplace_back(R"({
      "path": "straight", "color": {"fixed": "blue"}, "size": {"fixed": 2, "min": 1, "max": 10},
      "source": ?, "target": ?, "targetName": ?
    })",
                        EdgePoint(1, box, arrow), EdgePoint(-1, target, arrow), arrow.to);
  }
  return Element("rectangle", box.place, AreaOf(box), FixedText(box.title),
                 {"center", "top", "rgba(87, 148, 242, 0.12)"})
      .Add(R"({"border": {"color": {"fixed": "blue"}, "width": 1, "radius": 4}, "connections": ?})",
           arrows);
}

}  // namespace

Canvas MemoryCanvas(const std::string& route, const TableLayout& table, const Device& device) {
  const MemoryLayout layout =
      LayOutMemoryChart(table, device, [](size_t) { return kFigureColumns; });
  std::vector<Json> elements{Element(
      "text", "note", {kMargin, kMargin, layout.width * kColumn, kLine}, FieldText("note"))};
  std::vector<Column> columns{{"note", "note"}};
  const auto add_label = [&](const ChartLabel& label) {
    const std::string field = ChartFieldName(table.entries[label.entry]);
    columns.push_back({field, field});
    Style style{.align = "right"};
    if (table.entries[label.entry].unit == "percent") {
      columns.push_back({field + "_percent", field + "_percent", Kind::kLoad});
      style.color.Add(R"({"field": ?})", columns.back().field);
    }
    const int indent = label.width - kFigureColumns;
    const Area figure = Scaled({label.at.x + indent, label.at.y}, kFigureColumns);
    elements.push_back(
        Element("text", field + " label", Scaled(label.at, indent + 1), FixedText(label.text)));
    elements.push_back(Element("metric-value", field, figure, FieldText(field), style));
  };
  for (const ChartBox& box : layout.boxes) {
    elements.push_back(BoxElement(box, layout));
    std::ranges::for_each(box.labels, add_label);
  }
  for (const ChartArrow& arrow : layout.arrows) std::ranges::for_each(arrow.labels, add_label);

  Panel panel = BasicPanel("canvas", route, columns);
  panel.defaults.Add(R"({"noValue": "n/a"})");
  panel.options.Add(R"({
    "inlineEditing": false, "showAdvancedTypes": false, "panZoom": false, "zoomToContent": false,
    "tooltip": {"mode": "none"}, "root": {"name": "Memory chart", "type": "frame", "elements": ?}
  })",
                    elements);
  return {panel, (kTop + layout.height * kLine) / kGridUnit + 3};
}

}  // namespace ridge::grafana
