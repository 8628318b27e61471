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

// The piece of that `look`, with its place and `more`.
Json Element(const std::string& look, std::string_view name, const Area& area, Blanks more = {}) {
  more.insert({{"name", std::string(name)},
               {"left", area.left},
               {"top", area.top},
               {"width", area.width},
               {"height", area.height}});
  return Piece(look, more);
}

// A point of a box's edge runs from 1 at its top to -1 at its bottom.
double EdgePoint(const ChartBox& box, const ChartArrow& arrow) {
  const int y = Scaled(arrow.path.front(), 1).top + kLine / 2;
  return 1 - 2.0 * (y - AreaOf(box).top) / AreaOf(box).height;
}

// With the arrows that leave it.
Json BoxElement(const ChartBox& box, const MemoryLayout& layout) {
  std::vector<Json> arrows;
  for (const ChartArrow& arrow : layout.arrows) {
    if (arrow.from != box.place) continue;
    const ChartBox& target = *std::ranges::find(layout.boxes, arrow.to, &ChartBox::place);
    arrows.push_back(Piece("arrow", {{"source_y", EdgePoint(box, arrow)},
                                     {"target_y", EdgePoint(target, arrow)},
                                     {"target", std::string(arrow.to)}}));
  }
  return Element("box", box.place, AreaOf(box),
                 {{"text", std::string(box.title)}, {"arrows", arrows}});
}

}  // namespace

Panel MemoryCanvas(const TableLayout& table, const Device& device) {
  const MemoryLayout layout =
      LayOutMemoryChart(table, device, [](size_t) { return kFigureColumns; });
  std::vector<Json> elements{
      Element("note", "note", {kMargin, kMargin, layout.width * kColumn, kLine})};
  std::vector<Column> columns{{"note", "note"}};
  const auto add_label = [&](const ChartLabel& label) {
    const std::string field = ChartFieldName(table.entries[label.entry]);
    columns.push_back({field, field});
    Blanks color;
    if (table.entries[label.entry].unit == "percent") {
      columns.push_back({field + "_percent", field + "_percent", "load"});
      color["color_field"] = columns.back().field;
    }
    const int indent = label.width - kFigureColumns;
    const Area figure = Scaled({label.at.x + indent, label.at.y}, kFigureColumns);
    elements.push_back(
        Element("label", field + " label", Scaled(label.at, indent + 1), {{"text", label.text}}));
    elements.push_back(Element("figure", field, figure, color));
  };
  for (const ChartBox& box : layout.boxes) {
    elements.push_back(BoxElement(box, layout));
    std::ranges::for_each(box.labels, add_label);
  }
  for (const ChartArrow& arrow : layout.arrows) std::ranges::for_each(arrow.labels, add_label);
  const int height = (kTop + layout.height * kLine) / kGridUnit + 3;
  return {"canvas", {{"elements", elements}}, columns, height};
}

}  // namespace ridge::grafana
