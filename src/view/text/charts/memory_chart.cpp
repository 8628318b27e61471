#include "view/text/charts/memory_chart.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/charts/memory_layout.hpp"

namespace ridge {
namespace {

// Cells of a terminal. Lines that meet in one are joined.
class Sheet {
 public:
  Sheet(int width, int height) : rows_(height, std::vector<Spot>(width)) {}

  void Draw(const std::vector<ChartPoint>& path) {
    ChartPoint at = path.front();
    for (const ChartPoint& to : path) {
      for (; at.x < to.x; ++at.x) Join(at, kRight, {at.x + 1, at.y}, kLeft);
      for (; at.y < to.y; ++at.y) Join(at, kDown, {at.x, at.y + 1}, kUp);
    }
  }

  void Write(ChartPoint at, const std::string& text) {
    for (size_t i = 0; i < DisplayWidth(text); ++i) rows_[at.y][at.x + i].text = i == 0 ? text : "";
  }

  [[nodiscard]] std::string Text() const {
    std::string text;
    for (const std::vector<Spot>& row : rows_) {
      for (const Spot& spot : row) text += spot.text.value_or(kJoints[spot.ways]);
      text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
  }

 private:
  enum Way : uint8_t { kLeft = 1, kRight = 2, kUp = 4, kDown = 8 };
  static constexpr std::array kJoints{" ", "─", "─", "─", "│", "┘", "└", "┴",
                                      "│", "┐", "┌", "┬", "│", "┤", "├", "┼"};
  struct Spot {
    uint8_t ways = 0;
    std::optional<std::string> text;  // Empty where one to the left reaches over it.
  };

  void Join(ChartPoint from, Way out, ChartPoint to, Way back) {
    rows_[from.y][from.x].ways |= out;
    rows_[to.y][to.x].ways |= back;
  }

  std::vector<std::vector<Spot>> rows_;
};

}  // namespace

std::string ChartFigureText(const Entry& entry, const MetricValue& value) {
  if (value.missing) return *value.missing == Missing::kNoActivity ? "idle" : "n/a";
  const double avg = value[Statistic::kAvg];
  const std::string mark = value.estimate ? "~" : "";
  if (entry.unit == "percent") return Format("{}{:.0f}%", mark, avg);
  const std::string_view unit = entry.unit == "cycles" ? " cy"
                                : entry.unit == "GB/s" ? " GB/s"
                                                       : "";
  return mark + CompactText(avg).append(unit);
}

std::string MemoryChartText(const TableLayout& table, std::span<const MetricValue> values,
                            const Device& device, size_t width) {
  const auto figure = [&](size_t i) {
    const bool is_shown = values[i].missing != Missing::kNotOnThisChip;
    return is_shown ? ChartFigureText(table.entries[i], values[i]) : "";
  };
  const MemoryLayout layout = LayOutMemoryChart(
      table, device, [&](size_t i) { return static_cast<int>(figure(i).size()); },
      static_cast<int>(std::min<size_t>(width, INT_MAX)));

  Sheet sheet(layout.width, layout.height);
  const auto write = [&](const std::vector<ChartLabel>& labels) {
    for (const ChartLabel& label : labels) {
      const std::string text = figure(label.entry);
      sheet.Write(label.at, PadRight(label.text, label.width - text.size()) + text);
    }
  };
  for (const ChartBox& box : layout.boxes) {
    const ChartPoint end{box.at.x + box.width - 1, box.at.y + box.height - 1};
    sheet.Draw({box.at, {end.x, box.at.y}, end});
    sheet.Draw({box.at, {box.at.x, end.y}, end});
    sheet.Write({box.at.x + 1, box.at.y}, Format(" {} ", box.title));
    write(box.labels);
  }
  for (const ChartArrow& arrow : layout.arrows) {
    sheet.Draw(arrow.path);
    sheet.Write(arrow.path.back(), arrow.path.back().y == arrow.path.rbegin()[1].y ? ">" : "v");
    write(arrow.labels);
  }
  return sheet.Text();
}

}  // namespace ridge
