#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "view/grafana/panels.hpp"

namespace ridge::grafana {

inline constexpr int kWhole = 24;  // Columns of Grafana's grid.
inline constexpr int kHalf = kWhole / 2;
inline constexpr int kUsualHeight = 10;

// Places panels left to right, then top to bottom, under rows.
class Grid {
 public:
  // A closed row's panels send no query until it is opened.
  void AddRow(const std::string& title, bool is_open) {
    EndLine();
    rows_.push_back({Placed(Json(R"({"type": "row"})"), title, kWhole, 1), is_open});
  }

  void Add(const std::string& title, const Panel& panel, int width, int height = kUsualHeight) {
    rows_.back().panels.push_back(Placed(panel.Whole(), title, width, height));
  }

  // A closed row holds its panels, and an open one is followed by them.
  [[nodiscard]] std::vector<Json> Panels() const {
    std::vector<Json> all = rows_.front().panels;
    for (Row row : std::span(rows_).subspan(1)) {
      all.push_back(row.heading.Add(R"({"collapsed": ?, "panels": ?})", !row.is_open,
                                    row.is_open ? std::vector<Json>() : row.panels));
      if (row.is_open) all.insert(all.end(), row.panels.begin(), row.panels.end());
    }
    return all;
  }

 private:
  struct Row {
    Json heading{"{}"};
    bool is_open = true;
    std::vector<Json> panels;
  };

  void EndLine() {
    x_ = 0;
    y_ = bottom_;
  }

  Json Placed(Json panel, const std::string& title, int width, int height) {
    if (x_ + width > kWhole) EndLine();
    panel.Add(R"({"title": ?, "id": ?, "gridPos": {"x": ?, "y": ?, "w": ?, "h": ?}})", title,
              ++count_, x_, y_, width, height);
    x_ += width;
    bottom_ = std::max(bottom_, y_ + height);
    return panel;
  }

  std::vector<Row> rows_ = std::vector<Row>(1);  // The first has no heading.
  int count_ = 0;
  int x_ = 0;
  int y_ = 0;
  int bottom_ = 0;
};

}  // namespace ridge::grafana
