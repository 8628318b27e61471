#pragma once

#include <string>
#include <vector>

#include "view/grafana/pieces.hpp"

// The fields are those of deploy/grafana/panels.yaml, which explains them.
namespace ridge::grafana {

inline constexpr int kWholeWidth = 24;
inline constexpr int kUsualHeight = 10;

struct Column {
  std::string field;
  std::string heading;
  std::string kind = "text";
  int width = 0;  // 0 shares out the rest.
};

struct Panel {
  std::string look;
  Blanks blanks;  // With its `title` and `url`.
  std::vector<Column> columns;
  int height = kUsualHeight;
  int width = kWholeWidth;
};

// Places panels left to right, then top to bottom.
class Grid {
 public:
  void Add(const std::vector<Panel>& panels);
  // A closed row's panels send no query until it is opened.
  void AddRow(const std::string& title, bool is_open, const std::vector<Panel>& panels);

  [[nodiscard]] const std::vector<Json>& Panels() const { return all_; }

 private:
  Blanks Place(int width, int height);
  Json Draw(const Panel& panel);

  std::vector<Json> all_;
  int count_ = 0;
  int x_ = 0;
  int y_ = 0;
  int bottom_ = 0;
};

}  // namespace ridge::grafana
