#pragma once

#include <climits>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/layout.hpp"

// Where the parts of the memory chart lie, in the columns and lines of a terminal, from the top
// left. The text, the page and Grafana each scale this and draw it.
namespace ridge {

struct ChartPoint {
  int x = 0;
  int y = 0;
};

// A stretch of a line, with a text at its left and an entry's figure at its right.
struct ChartLabel {
  size_t entry = 0;  // Into the table's entries.
  std::string text;
  ChartPoint at;
  int width = 0;
};

// Its outermost cells are its frame, and the title is in the first line of that.
struct ChartBox {
  std::string_view place;  // As the catalog calls it: "l1".
  std::string_view title;
  ChartPoint at;
  int width = 0;
  int height = 0;
  std::vector<ChartLabel> labels;
};

struct ChartArrow {
  std::string_view from;  // The places of two boxes.
  std::string_view to;
  std::vector<ChartPoint> path;  // The cells in which it starts, turns and has its head.
  std::vector<ChartLabel> labels;
};

struct MemoryLayout {
  int width = 0;
  int height = 0;
  std::vector<ChartBox> boxes;
  std::vector<ChartArrow> arrows;
};

// The columns that the figure of an entry needs; 0 leaves the entry out.
using FigureWidth = std::function<int(size_t entry)>;

// The chart runs from left to right, with straight arrows, unless that is wider than `most_width`.
// Then it runs from top to bottom.
MemoryLayout LayOutMemoryChart(const TableLayout& table, const Device& device,
                               const FigureWidth& figure_width, int most_width = INT_MAX);

// A box, "l1", or the arrow between two, "l1>l2". Empty for an entry that is only in the table.
std::string ChartPlaceOf(const Entry& entry);

}  // namespace ridge
