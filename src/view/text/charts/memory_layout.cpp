#include "view/text/charts/memory_layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

// Top to bottom. All but the first lead on to L2.
constexpr std::array<std::string_view, 4> kFirstLevel{"lds", "l1", "scalar", "instruction"};

// The columns on each side of the labels.
constexpr int kBoxMargin = 2;
constexpr int kArrowMargin = 1;

struct BoxTitle {
  std::string_view place, term;
};
constexpr std::array<BoxTitle, 7> kTitles{{{"cu", "Compute units"},
                                           {"lds", "Shared memory"},
                                           {"l1", "Data L1"},
                                           {"scalar", "Constant"},
                                           {"instruction", "Instruction"},
                                           {"l2", "L2"},
                                           {"memory", "DRAM"}}};

std::string Between(std::string_view from, std::string_view to) {
  return Format("{}>{}", from, to);
}

class Placer {
 public:
  Placer(const TableLayout& table, const Device& device, const FigureWidth& figure_width)
      : device_(device) {
    for (size_t i = 0; i < table.entries.size(); ++i) {
      const Entry& entry = table.entries[i];
      const std::string place = ChartPlaceOf(entry);
      if (place.empty() || figure_width(i) == 0) continue;
      const std::string text = Printable(Trim(entry.chart.substr(place.size() + 1)));
      const int width = static_cast<int>(DisplayWidth(text)) + 1 + figure_width(i);
      labels_[place].push_back({.entry = i, .text = text, .width = width});
    }
    for (const std::string_view cache : kFirstLevel) {
      requests_width_ = std::max(requests_width_, ArrowWidth("cu", cache));
      caches_width_ = std::max(caches_width_, BoxWidth(cache));
      misses_width_ = std::max(misses_width_, ArrowWidth(cache, "l2"));
    }
  }

  MemoryLayout LeftToRight() {
    const int l2_top = FirstLevelHeight(kFirstLevel.front());
    const int bottom =
        std::max({AddFirstLevel({BoxWidth("cu"), 0}), Rows("cu") + 2,
                  l2_top + 3 + std::max({Rows("l2"), Rows("l2>memory"), Rows("memory")})});
    AddBox("cu", {0, 0}, BoxWidth("cu"), bottom);
    ChartPoint at{BoxWidth("cu") + FirstLevelWidth(), l2_top};
    at.x += AddBox("l2", at, BoxWidth("l2"), bottom - l2_top);
    at.x += AddArrow("l2", "memory", at, ArrowWidth("l2", "memory"));
    layout_.width = at.x + AddBox("memory", at, BoxWidth("memory"), bottom - l2_top);
    layout_.height = bottom;
    return std::exchange(layout_, {});
  }

  // Requests come down a line on the left of the first level, and misses go on down its right.
  MemoryLayout TopToBottom() {
    layout_.width = std::max({FirstLevelWidth() + 2, BoxWidth("cu"), BoxWidth("l2"),
                              BoxWidth("l2>memory"), BoxWidth("memory")});
    const int right = layout_.width - 1;
    const int top = AddWideBox("cu", 0);
    const int l2_top = AddFirstLevel({1, top});
    for (ChartArrow& arrow : layout_.arrows) {
      const int y = arrow.path.front().y;
      if (arrow.from == "cu") {
        arrow.path.insert(arrow.path.begin(), {{0, top - 1}, {0, y}});
      } else {
        arrow.path.insert(arrow.path.end(), {{right, y}, {right, l2_top - 1}});
      }
    }
    const int l2_bottom = AddWideBox("l2", l2_top);
    const int head = l2_bottom + PackedRows("l2>memory");
    layout_.arrows.push_back(
        {"l2", "memory", {{0, l2_bottom - 1}, {0, head}}, Packed("l2>memory", l2_bottom)});
    layout_.height = AddWideBox("memory", head + 1);
    return std::exchange(layout_, {});
  }

 private:
  // The first-level memories, with the arrows into and out of them. Returns the line below.
  int AddFirstLevel(ChartPoint corner) {
    for (const std::string_view cache : kFirstLevel) {
      ChartPoint at = corner;
      at.x += AddArrow("cu", cache, at, requests_width_);
      at.x += AddBox(cache, at, caches_width_, FirstLevelHeight(cache));
      if (cache != kFirstLevel.front()) AddArrow(cache, "l2", at, misses_width_);
      corner.y += FirstLevelHeight(cache);
    }
    return corner.y;
  }

  // Returns `width`, as does AddArrow.
  int AddBox(std::string_view place, ChartPoint at, int width, int height) {
    layout_.boxes.push_back(
        {place, TitleOf(place), at, width, height, Stacked(place, at, width, kBoxMargin)});
    return width;
  }

  // The traffic, with the arrow below it.
  int AddArrow(std::string_view from, std::string_view to, ChartPoint at, int width) {
    const std::string place = Between(from, to);
    const int y = at.y + 1 + Rows(place);
    layout_.arrows.push_back(
        {from, to, {{at.x, y}, {at.x + width - 1, y}}, Stacked(place, at, width, kArrowMargin)});
    return width;
  }

  // As wide as the chart. Returns the line below.
  int AddWideBox(std::string_view place, int top) {
    const int height = PackedRows(place) + 2;
    layout_.boxes.push_back(
        {place, TitleOf(place), {0, top}, layout_.width, height, Packed(place, top + 1)});
    return top + height;
  }

  // One label to a line, from the line below `corner`.
  std::vector<ChartLabel> Stacked(std::string_view place, ChartPoint corner, int width,
                                  int margin) {
    std::vector<ChartLabel> labels = LabelsAt(place);
    for (ChartLabel& label : labels) {
      label.at = {corner.x + margin, ++corner.y};
      label.width = width - 2 * margin;
    }
    return labels;
  }

  // The labels in as many columns as the chart has room for.
  std::vector<ChartLabel> Packed(std::string_view place, int top) {
    std::vector<ChartLabel> labels = LabelsAt(place);
    const int rows = PackedRows(place);
    const int pitch = PackedRoom() / PackedColumns(place);
    for (int i = 0; i < Rows(place); ++i) {
      labels[i].at = {kBoxMargin + i / rows * pitch, top + i % rows};
      labels[i].width = pitch - kPackedGap;
    }
    return labels;
  }

  static constexpr int kPackedGap = 3;
  [[nodiscard]] int PackedRoom() const { return layout_.width - 2 * kBoxMargin + kPackedGap; }
  int PackedColumns(std::string_view place) { return PackedRoom() / (Width(place) + kPackedGap); }
  int PackedRows(std::string_view place) {
    return (Rows(place) + PackedColumns(place) - 1) / PackedColumns(place);
  }

  [[nodiscard]] int FirstLevelWidth() const {
    return requests_width_ + caches_width_ + misses_width_;
  }
  int FirstLevelHeight(std::string_view cache) {
    return 2 +
           std::max({Rows(Between("cu", cache)) + 1, Rows(cache), Rows(Between(cache, "l2")) + 1});
  }

  int BoxWidth(std::string_view place) { return Width(place) + 2 * kBoxMargin; }
  int ArrowWidth(std::string_view from, std::string_view to) {
    return Width(Between(from, to)) + 2 * kArrowMargin;
  }
  int Width(std::string_view place) {
    int width = static_cast<int>(TitleOf(place).size()) + 1;
    for (const ChartLabel& label : LabelsAt(place)) width = std::max(width, label.width);
    return width;
  }

  int Rows(std::string_view place) { return static_cast<int>(LabelsAt(place).size()); }
  std::vector<ChartLabel>& LabelsAt(std::string_view place) { return labels_[std::string(place)]; }

  // Empty for an arrow.
  [[nodiscard]] std::string_view TitleOf(std::string_view place) const {
    const auto* title = std::ranges::find(kTitles, place, &BoxTitle::place);
    return title == kTitles.end() ? "" : device_.Word(title->term);
  }

  const Device& device_;
  std::map<std::string, std::vector<ChartLabel>> labels_;  // Unplaced, and as narrow as can be.
  int requests_width_ = 0;
  int caches_width_ = 0;
  int misses_width_ = 0;
  MemoryLayout layout_;
};

}  // namespace

MemoryLayout LayOutMemoryChart(const TableLayout& table, const Device& device,
                               const FigureWidth& figure_width, int most_width) {
  Placer placer(table, device, figure_width);
  MemoryLayout layout = placer.LeftToRight();
  return layout.width <= most_width ? layout : placer.TopToBottom();
}

std::string ChartPlaceOf(const Entry& entry) {
  const size_t colon = entry.chart.find(':');
  return colon == std::string::npos ? "" : entry.chart.substr(0, colon);
}

}  // namespace ridge
