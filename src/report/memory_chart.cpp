#include "report/memory_chart.hpp"

#include <array>
#include <map>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "report/number_text.hpp"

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

// The first-level memories, top to bottom. All but the first lead on to L2.
constexpr std::array<std::string_view, 4> kFirstLevel{"lds", "l1", "scalar", "instruction"};

std::string Repeat(std::string_view piece, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += piece;
  return text;
}

std::string FigureText(const Entry& entry, const MetricValue& value) {
  if (value.missing) return *value.missing == Missing::kNoActivity ? "idle" : "n/a";
  const double avg = value[Statistic::kAvg];
  if (entry.unit == "percent") return Format("{:.0f}%", avg);
  const std::string_view unit = entry.unit == "cycles" ? " cy"
                                : entry.unit == "GB/s" ? " GB/s"
                                                       : "";
  return CompactText(avg).append(unit);
}

class Chart {
 public:
  Chart(const TableLayout& layout, std::span<const MetricValue> values, Vendor vendor)
      : vendor_(vendor) {
    for (size_t i = 0; i < values.size(); ++i) {
      const Entry& entry = layout.entries[i];
      const size_t colon = entry.chart.find(':');
      if (colon == std::string::npos || values[i].missing == Missing::kNotOnThisChip) continue;
      items_[entry.chart.substr(0, colon)].emplace_back(
          Printable(Trim(entry.chart.substr(colon + 1))), FigureText(entry, values[i]));
    }
  }

  std::string Draw() {
    std::vector<std::string> requests, caches, misses;
    for (const std::string_view place : kFirstLevel) {
      requests.push_back(Format("cu>{}", place));
      caches.emplace_back(place);
      misses.push_back(Format("{}>l2", place));
    }
    std::array<Lines, 7> columns;
    size_t l2_top = 0;
    for (size_t i = 0; i < caches.size(); ++i) {
      const size_t height =
          2 + std::max({Rows(requests[i]) + 1, Rows(caches[i]), Rows(misses[i]) + 1});
      Append(columns[1], Arrow(requests[i], Width(requests), height, true));
      Append(columns[2], Box(caches[i], Width(caches), height));
      Append(columns[3], Arrow(misses[i], Width(misses), height, i > 0));
      if (i == 0) l2_top = height;
    }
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

 private:
  static void Append(Lines& lines, const Lines& more) {
    lines.insert(lines.end(), more.begin(), more.end());
  }

  static std::string SideBySide(std::span<const Lines> columns, size_t height) {
    Lines rows(height);
    for (const Lines& column : columns) {
      const size_t width = DisplayWidth(column.back());
      for (size_t y = 0; y < height; ++y)
        rows[y] += PadRight(y < column.size() ? column[y] : "", width);
    }
    std::string text;
    for (const std::string& row : rows) text.append(row, 0, row.find_last_not_of(' ') + 1) += '\n';
    return text;
  }

  [[nodiscard]] std::string_view Title(std::string_view place) const {
    const auto* title = std::ranges::find(kTitles, place, &BoxTitle::place);
    if (title == kTitles.end()) return "";
    return vendor_ == Vendor::kAmd ? title->amd : title->nvidia;
  }

  size_t Rows(const std::string& place) { return items_[place].size(); }

  // Of the text inside the widest of `places`.
  size_t Width(const std::vector<std::string>& places) {
    size_t width = 0;
    for (const std::string& place : places) {
      width = std::max(width, Title(place).size() + 1);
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

  Lines Box(const std::string& place, size_t width, size_t height) {
    const std::string_view title = Title(place);
    Lines lines{Format("┌ {} {}┐", title, Repeat("─", width - title.size()))};
    for (size_t y = 0; y + 2 < height; ++y)
      lines.push_back(Format("│ {} │", Item(place, y, width)));
    lines.push_back(Format("└{}┘", Repeat("─", width + 2)));
    return lines;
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

std::string MemoryChartText(const TableLayout& layout, std::span<const MetricValue> values,
                            Vendor vendor) {
  return Chart(layout, values, vendor).Draw();
}

}  // namespace ridge
