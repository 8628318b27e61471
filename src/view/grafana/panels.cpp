#include "view/grafana/panels.hpp"

#include <algorithm>
#include <utility>

#include "base/json_writer.hpp"

namespace ridge::grafana {
namespace {

std::vector<Json> OverridesOf(const Panel& panel) {
  std::vector<Json> overrides;
  for (const Column& column : panel.columns) {
    if (column.kind != "ns" && column.kind != "load") continue;
    overrides.push_back(Piece(column.kind + "_override", {{"heading", column.heading}}));
  }
  if (panel.look != "table") return overrides;
  for (const Column& column : panel.columns) {
    Blanks cell{{"heading", column.heading}};
    if (column.width > 0) cell["width"] = Piece("cell_width", {{"pixels", column.width}});
    if (column.kind == "load") cell["gauge"] = Piece("cell_gauge");
    if (cell.size() > 1) overrides.push_back(Piece("cell_override", cell));
  }
  return overrides;
}

// The blanks that a panel's columns fill.
Blanks BlanksOf(const std::vector<Column>& columns) {
  if (columns.empty()) return {};
  std::vector<Json> fields;
  JsonWriter order;
  order.Object([&] {
    for (const auto& [field, heading, kind, width] : columns) {
      const std::string type = kind == "text" ? "string" : "number";
      order.Member(heading, fields.size());
      fields.push_back(Piece("column", {{"field", field}, {"heading", heading}, {"type", type}}));
    }
  });
  Blanks blanks{{"columns", fields},
                {"order", Json{order.Take()}},
                {"first_heading", columns.front().heading},
                {"show_header", true}};
  if (columns.back().kind == "load") blanks["load_heading"] = columns.back().heading;
  return blanks;
}

}  // namespace

void Grid::Add(const std::vector<Panel>& panels) {
  for (const Panel& panel : panels) all_.push_back(Draw(panel));
}

// A closed row holds its panels, and an open one is followed by them.
void Grid::AddRow(const std::string& title, bool is_open, const std::vector<Panel>& panels) {
  Blanks row = Place(kWholeWidth, 1);
  std::vector<Json> held;
  if (!is_open) {
    for (const Panel& panel : panels) held.push_back(Draw(panel));
  }
  row.insert({{"title", title}, {"collapsed", !is_open}, {"panels", std::move(held)}});
  all_.push_back(Piece("row", row));
  if (is_open) Add(panels);
}

Blanks Grid::Place(int width, int height) {
  if (x_ + width > kWholeWidth) {
    x_ = 0;
    y_ = bottom_;
  }
  bottom_ = std::max(bottom_, y_ + height);
  const int x = std::exchange(x_, x_ + width);
  return {{"id", ++count_}, {"x", x}, {"y", y_}, {"width", width}, {"height", height}};
}

Json Grid::Draw(const Panel& panel) {
  Blanks blanks = panel.blanks;
  blanks.merge(Place(panel.width, panel.height));
  blanks.merge(BlanksOf(panel.columns));
  blanks["overrides"] = OverridesOf(panel);
  return Piece(panel.look, blanks);
}

}  // namespace ridge::grafana
