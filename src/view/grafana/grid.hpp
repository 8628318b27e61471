#pragma once

#include <algorithm>
#include <string>

#include <nlohmann/json.hpp>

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
    panels_.push_back(
        {{"type", "row"}, {"title", title}, {"collapsed", !is_open}, {"panels", Json::array()}});
    Place(kWhole, 1, panels_.back());
    is_open_ = is_open;
  }

  void Add(const std::string& title, Json panel, int width, int height = kUsualHeight) {
    panel["title"] = title;
    Place(width, height, panel);
    (is_open_ ? panels_ : panels_.back()["panels"]).push_back(std::move(panel));
  }

  [[nodiscard]] const Json& Panels() const { return panels_; }

 private:
  void EndLine() {
    x_ = 0;
    y_ = bottom_;
  }

  void Place(int width, int height, Json& panel) {
    if (x_ + width > kWhole) EndLine();
    panel["id"] = ++count_;
    panel["gridPos"] = {{"x", x_}, {"y", y_}, {"w", width}, {"h", height}};
    x_ += width;
    bottom_ = std::max(bottom_, y_ + height);
  }

  Json panels_ = Json::array();
  bool is_open_ = true;
  int count_ = 0;
  int x_ = 0;
  int y_ = 0;
  int bottom_ = 0;
};

}  // namespace ridge::grafana
