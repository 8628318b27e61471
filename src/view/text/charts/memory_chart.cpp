#include "view/text/charts/memory_chart.hpp"

#include <array>
#include <map>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

using Lines = std::vector<std::string>;

struct BoxTitle {
  std::string_view place, amd, nvidia;
};
constexpr std::array<BoxTitle, 7> kTitles{{{"cu", "Compute units", "SMs"},
                                           {"lds", "LDS", "Shared memory"},
                                           {"l1", "Vector L1", "L1/TEX"},
                                           {"scalar", "Scalar L1", "Constant"},
                                           {"instruction", "Instruction L1", "Instruction"},
                                           {"l2", "L2", "L2"},
                                           {"memory", "Fabric, HBM", "DRAM"}}};

std::string Repeat(std::string_view piece, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += piece;
  return text;
}

class Chart {
 public:
  Chart(const TableLayout& layout, std::span<const MetricValue> values, Vendor vendor)
      : vendor_(vendor) {
    for (size_t i = 0; i < values.size(); ++i) {
      const Entry& entry = layout.entries[i];
      const std::optional<ChartSpot> spot = ChartSpotOf(entry);
      if (!spot || values[i].missing == Missing::kNotOnThisChip) continue;
      items_[spot->place].emplace_back(Printable(spot->text), ChartFigureText(entry, values[i]));
    }
  }

  Lines LeftToRight() {
    std::array<Lines, 7> columns;
    std::ranges::move(FirstLevel(), columns.begin() + 1);
    const size_t l2_top = FirstLevelHeight(kFirstLevel.front());
    const size_t height =
        std::max({columns[2].size(), Rows("cu") + 2,
                  l2_top + 3 + std::max({Rows("l2"), Rows("l2>memory"), Rows("memory")})});
    columns[0] = Box("cu", Width({"cu"}), height);
    columns[4] = columns[5] = columns[6] = Lines(l2_top);
    Append(columns[4], Box("l2", Width({"l2"}), height - l2_top));
    Append(columns[5], Arrow("l2>memory", Width({"l2>memory"}), height - l2_top, true));
    Append(columns[6], Box("memory", Width({"memory"}), height - l2_top));
    return SideBySide(columns, height);
  }

  // Requests come down a line on the left of the first level, and misses go on down its right.
  Lines TopToBottom() {
    const auto [requests, caches, misses] = FirstLevel();
    Lines left(caches.size(), " ");
    Lines right(caches.size(), " ");
    for (size_t y = 0; y < caches.size(); ++y) {
      const auto is_arrow = [](const std::string& line) { return line.ends_with('>'); };
      const bool goes_on = std::ranges::any_of(std::span(requests).subspan(y + 1), is_arrow);
      const bool has_begun = std::ranges::any_of(std::span(misses).first(y), is_arrow);
      left[y] = is_arrow(requests[y]) ? (goes_on ? "├" : "└") : (goes_on ? "│" : " ");
      right[y] = is_arrow(misses[y]) ? (has_begun ? "┤" : "┐") : (has_begun ? "│" : " ");
    }
    right.back() = "v";
    const Lines middle = SideBySide({{left, requests, caches, misses, right}}, caches.size());

    const size_t width = DisplayWidth(middle.back()) - 4;
    Lines lines = WideBox("cu", width, "├");
    Append(lines, middle);
    Append(lines, WideBox("l2", width, "├"));
    for (const std::string& line : Packed("l2>memory", width)) lines.push_back("│ " + line);
    lines.emplace_back("v");
    Append(lines, WideBox("memory", width, "└"));
    return lines;
  }

 private:
  // The arrows into the first-level memories, their boxes, and the arrows out of them.
  std::array<Lines, 3> FirstLevel() {
    std::vector<std::string> requests, caches, misses;
    for (const std::string_view place : kFirstLevel) {
      requests.push_back(Format("cu>{}", place));
      caches.emplace_back(place);
      misses.push_back(Format("{}>l2", place));
    }
    std::array<Lines, 3> columns;
    for (size_t i = 0; i < caches.size(); ++i) {
      const size_t height = FirstLevelHeight(caches[i]);
      Append(columns[0], Arrow(requests[i], Width(requests), height, true));
      Append(columns[1], Box(caches[i], Width(caches), height));
      Append(columns[2], Arrow(misses[i], Width(misses), height, i > 0));
    }
    return columns;
  }

  size_t FirstLevelHeight(std::string_view place) {
    return 2 + std::max({Rows(Format("cu>{}", place)) + 1, Rows(std::string(place)),
                         Rows(Format("{}>l2", place)) + 1});
  }

  static void Append(Lines& lines, const Lines& more) {
    lines.insert(lines.end(), more.begin(), more.end());
  }

  static Lines SideBySide(std::span<const Lines> columns, size_t height) {
    Lines rows(height);
    for (const Lines& column : columns) {
      const size_t width = DisplayWidth(column.back());
      for (size_t y = 0; y < height; ++y)
        rows[y] += PadRight(y < column.size() ? column[y] : "", width);
    }
    return rows;
  }

  size_t Rows(const std::string& place) { return items_[place].size(); }

  // Of the text inside the widest of `places`.
  size_t Width(const std::vector<std::string>& places) {
    size_t width = 0;
    for (const std::string& place : places) {
      width = std::max(width, MemoryChartTitle(place, vendor_).size() + 1);
      for (const auto& [text, figure] : items_[place]) {
        width = std::max(width, DisplayWidth(text) + 1 + figure.size());
      }
    }
    return width;
  }

  std::string Item(const std::string& place, size_t index, size_t width) {
    if (index >= Rows(place)) return PadRight("", width);
    const auto& [text, figure] = items_[place][index];
    return PadRight(text, width - figure.size()) + figure;
  }

  // The items of `place` in as many columns as `width` has room for.
  Lines Packed(const std::string& place, size_t width) {
    constexpr size_t kGap = 3;
    width = std::max(width, Width({place}));
    const size_t columns = (width + kGap) / (Width({place}) + kGap);
    Lines lines((Rows(place) + columns - 1) / columns);
    for (size_t i = 0; i < Rows(place); ++i) {
      lines[i % lines.size()] += PadLeft("", i < lines.size() ? 0 : kGap) +
                                 Item(place, i, (width + kGap) / columns - kGap);
    }
    return lines;
  }

  [[nodiscard]] Lines Framed(const std::string& place, const Lines& contents, size_t width,
                             std::string_view corner) const {
    const std::string_view title = MemoryChartTitle(place, vendor_);
    Lines lines{Format("┌ {} {}┐", title, Repeat("─", width - title.size()))};
    for (const std::string& line : contents)
      lines.push_back(Format("│ {} │", PadRight(line, width)));
    lines.push_back(Format("{}{}┘", corner, Repeat("─", width + 2)));
    return lines;
  }

  Lines Box(const std::string& place, size_t width, size_t height) {
    Lines contents;
    for (size_t y = 0; y + 2 < height; ++y) contents.push_back(Item(place, y, width));
    return Framed(place, contents, width, "└");
  }

  Lines WideBox(const std::string& place, size_t width, std::string_view corner) {
    return Framed(place, Packed(place, width), width, corner);
  }

  // The traffic, with the arrow below it.
  Lines Arrow(const std::string& place, size_t width, size_t height, bool is_connected) {
    Lines lines(height, PadRight("", width + 2));
    for (size_t y = 0; y < Rows(place); ++y) lines[y + 1] = Format(" {} ", Item(place, y, width));
    if (is_connected) lines[Rows(place) + 1] = Repeat("─", width + 1) + ">";
    return lines;
  }

  Vendor vendor_;
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> items_;
};

}  // namespace

std::optional<ChartSpot> ChartSpotOf(const Entry& entry) {
  const size_t colon = entry.chart.find(':');
  if (colon == std::string::npos) return std::nullopt;
  return ChartSpot{entry.chart.substr(0, colon), std::string(Trim(entry.chart.substr(colon + 1)))};
}

std::string_view MemoryChartTitle(std::string_view place, Vendor vendor) {
  const auto* title = std::ranges::find(kTitles, place, &BoxTitle::place);
  if (title == kTitles.end()) return "";
  return vendor == Vendor::kAmd ? title->amd : title->nvidia;
}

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

std::string MemoryChartText(const TableLayout& layout, std::span<const MetricValue> values,
                            Vendor vendor, size_t width) {
  Chart chart(layout, values, vendor);
  Lines lines = chart.LeftToRight();
  if (DisplayWidth(lines.back()) > width) lines = chart.TopToBottom();
  std::string text;
  for (const std::string& line : lines)
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  return text;
}

}  // namespace ridge
