#include "view/grafana/memory_canvas.hpp"

#include <map>

#include <nlohmann/json.hpp>

#include "view/grafana/source.hpp"
#include "view/text/charts/memory_chart.hpp"

namespace ridge::grafana {
namespace {

// In pixels.
constexpr int kLine = 20;
constexpr int kMargin = 8;
constexpr int kBoxWidth = 170;
constexpr int kArrowWidth = 130;
constexpr int kFigureWidth = 70;
constexpr int kTop = 2 * kMargin + kLine;  // The note goes above.
constexpr int kGridUnit = 38;              // Of a dashboard's rows.

struct Area {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};

int LeftOfColumn(int column) { return kMargin + column * (kBoxWidth + kArrowWidth); }

Json Element(const std::string& type, const std::string& name, const Area& area) {
  Json element = Json::parse(R"({
    "constraint": {"horizontal": "left", "vertical": "top"},
    "background": {"color": {"fixed": "transparent"}},
    "config": {"align": "left", "valign": "middle", "size": 13, "color": {"fixed": "text"}}
  })");
  element["type"] = type;
  element["name"] = name;
  element["placement"] = {
      {"left", area.left}, {"top", area.top}, {"width", area.width}, {"height", area.height}};
  return element;
}

Json FixedText(const std::string& type, const std::string& name, std::string_view text,
               const Area& area) {
  Json element = Element(type, name, area);
  element["config"]["text"] = {{"mode", "fixed"}, {"fixed", text}};
  return element;
}

Json FieldText(const std::string& type, const std::string& field, const Area& area) {
  Json element = Element(type, field, area);
  element["config"]["text"] = {{"mode", "field"}, {"field", field}, {"fixed", ""}};
  return element;
}

// A point of a box's edge runs from 1 at its top to -1 at its bottom.
Json EdgePoint(int side, const Area& box, int y) {
  return {{"x", side}, {"y", 1 - 2.0 * (y - box.top) / box.height}};
}

class Diagram {
 public:
  Diagram(const TableLayout& table, Vendor vendor) : vendor_(vendor) {
    for (const Entry& entry : table.entries) {
      if (const std::optional<ChartSpot> spot = ChartSpotOf(entry)) {
        entries_[spot->place].push_back(&entry);
      }
    }
  }

  Json Draw(const std::string& route) {
    const int bottom = PlaceBoxes();
    for (const auto& [place, area] : boxes_) AddBox(place, area);
    for (const std::string_view each : kFirstLevel) {
      const std::string place(each);
      AddArrow("cu", place, boxes_[place].top);
      if (each != kFirstLevel.front()) AddArrow(place, "l2", boxes_[place].top);
    }
    AddArrow("l2", "memory", boxes_["l2"].top);
    elements_.push_back(FieldText("text", "note", {kMargin, kMargin, LeftOfColumn(3), kLine}));

    Json panel = BasicPanel("canvas", route, columns_);
    panel["options"] = Json::parse(R"({
      "inlineEditing": false, "showAdvancedTypes": false, "panZoom": false, "zoomToContent": false,
      "tooltip": {"mode": "none"}, "root": {"name": "Memory chart", "type": "frame"}
    })");
    panel["options"]["root"]["elements"] = elements_;
    panel["gridPos"]["h"] = bottom / kGridUnit + 3;
    return panel;
  }

 private:
  // Of a box with `place`'s entries, or the stretch of one that an arrow with them leaves.
  int HeightFor(const std::string& place) {
    return (static_cast<int>(entries_[place].size()) + 2) * kLine;
  }

  // Returns the bottom of the diagram.
  int PlaceBoxes() {
    int top = kTop;
    for (const std::string_view each : kFirstLevel) {
      const std::string place(each);
      const int height =
          std::max({HeightFor("cu>" + place), HeightFor(place), HeightFor(place + ">l2")});
      boxes_[place] = {LeftOfColumn(1), top, kBoxWidth, height};
      top += height + kMargin;
    }
    const int l2_top = boxes_[std::string(kFirstLevel[1])].top;
    const int bottom = std::max(
        {top - kMargin, kTop + HeightFor("cu"),
         l2_top + std::max({HeightFor("l2"), HeightFor("l2>memory"), HeightFor("memory")})});
    boxes_["cu"] = {LeftOfColumn(0), kTop, kBoxWidth, bottom - kTop};
    boxes_["l2"] = {LeftOfColumn(2), l2_top, kBoxWidth, bottom - l2_top};
    boxes_["memory"] = {LeftOfColumn(3), l2_top, kBoxWidth, bottom - l2_top};
    return bottom;
  }

  void AddBox(const std::string& place, const Area& area) {
    Json box = FixedText("rectangle", place, MemoryChartTitle(place, vendor_), area);
    box["config"].update(Json::parse(R"({"align": "center", "valign": "top", "size": 15})"));
    box["background"]["color"]["fixed"] = "rgba(87, 148, 242, 0.12)";
    box["border"] = Json::parse(R"({"color": {"fixed": "blue"}, "width": 1, "radius": 4})");
    index_of_[place] = elements_.size();
    elements_.push_back(std::move(box));
    AddFigures(place, {area.left, area.top + kLine + kMargin, area.width});
  }

  void AddArrow(const std::string& from, const std::string& to, int top) {
    const std::string place = from + ">" + to;
    const Area& source = boxes_[from];
    AddFigures(place, {source.left + source.width, top + kMargin, kArrowWidth});
    const int y = top + HeightFor(place) - kLine;
    Json arrow = Json::parse(R"({
      "path": "straight", "color": {"fixed": "blue"}, "size": {"fixed": 2, "min": 1, "max": 10}
    })");
    arrow["source"] = EdgePoint(1, source, y);
    arrow["target"] = EdgePoint(-1, boxes_[to], y);
    arrow["targetName"] = to;
    elements_[index_of_[from]]["connections"].push_back(std::move(arrow));
  }

  void AddFigures(const std::string& place, Area area) {
    for (const Entry* entry : entries_[place]) {
      const std::string field = ChartFieldName(*entry);
      const int figure_left = area.left + area.width - kMargin - kFigureWidth;
      elements_.push_back(
          FixedText("text", field + " label", ChartSpotOf(*entry)->text,
                    {area.left + kMargin, area.top, area.width - kFigureWidth, kLine}));
      Json figure = FieldText("metric-value", field, {figure_left, area.top, kFigureWidth, kLine});
      figure["config"]["align"] = "right";
      columns_.push_back({field, field});
      if (entry->unit == "percent") {
        columns_.push_back({field + "_percent", field + "_percent", Kind::kLoad});
        figure["config"]["color"]["field"] = columns_.back().field;
      }
      elements_.push_back(std::move(figure));
      area.top += kLine;
    }
  }

  Vendor vendor_;
  std::map<std::string, std::vector<const Entry*>> entries_;  // All three by place.
  std::map<std::string, Area> boxes_;
  std::map<std::string, size_t> index_of_;  // Into elements_.
  std::vector<Json> elements_;
  std::vector<Column> columns_{{"note", "note"}};
};

}  // namespace

Json MemoryCanvasPanel(const std::string& route, const TableLayout& table, Vendor vendor) {
  Json panel = Diagram(table, vendor).Draw(route);
  panel["fieldConfig"]["defaults"]["noValue"] = "n/a";
  return panel;
}

}  // namespace ridge::grafana
