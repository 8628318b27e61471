#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/report.hpp"

// What a drawing of the roofline shows, whatever it is drawn with.
namespace ridge {

// Operations per byte and giga-operations a second, each as its power of ten.
struct PlotPoint {
  double x = 0;
  double y = 0;
};

struct PlotRoof {
  PlotPoint from;
  PlotPoint to;
  std::string label;
  std::optional<size_t> level;  // Into RooflinePlot::levels; unset for a compute ceiling.
};

struct PlotMark {
  PlotPoint at;
  std::optional<PlotPoint> before;  // Where the baseline's kernel was, in a comparison.
  size_t level = 0;
  size_t entry = 0;  // Into RooflinePlot::legend.
};

struct PlotEntry {
  std::string key;  // Short and unique: the kernel's row, or the dispatch's id.
  std::string text;
};

struct RooflinePlot {
  std::string title;
  PlotPoint lowest;  // Whole powers of ten.
  PlotPoint highest;
  std::vector<std::string> levels;  // Their labels.
  std::vector<PlotRoof> roofs;
  std::vector<PlotMark> marks;
  std::vector<PlotEntry> legend;
  std::vector<std::string> level_keys;  // For each level: its roof's label, or else its own.
  std::string data_sheet_legend;        // Empty if every roof was measured.
  std::string estimate_legend;          // Likewise for the marks.
};

// The baseline's point for the same kernel: of the same type if it draws that, else its main one.
const RooflinePoint* PointBefore(const Report& report, size_t index, const RooflinePoint& point);

// A cache that the kernel bypasses would only stretch the axis.
bool IsBypassed(const RooflinePoint& point, size_t level);

// The detailed kernels of workload `index`, with arrows from the baseline if it is a later one.
// Empty if there is neither a ceiling nor a point.
std::optional<RooflinePlot> PlotRoofline(const Report& report, size_t index);

}  // namespace ridge
