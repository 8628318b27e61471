#include "view/text/charts/roofline_text.hpp"

#include <array>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

constexpr size_t kAxisWidth = 7;
constexpr size_t kAxisLines = 4;
constexpr std::array<std::string_view, 4> kMarks{"●", "■", "▲", "◆"};
constexpr std::array<std::string_view, 4> kEarlierMarks{"○", "□", "△", "◇"};

class Canvas {
 public:
  Canvas(const RooflinePlot& plot, int columns, int rows)
      : plot_(plot),
        columns_(columns),
        rows_(rows),
        cells_(rows, std::vector<std::string>(columns, " ")) {}

  [[nodiscard]] int ColumnOf(double x) const {
    return Scale(x, plot_.lowest.x, plot_.highest.x, columns_);
  }
  [[nodiscard]] int RowOf(double y) const {
    return Scale(y, plot_.highest.y, plot_.lowest.y, rows_);
  }

  void Put(PlotPoint at, std::string_view symbol) { cells_[RowOf(at.y)][ColumnOf(at.x)] = symbol; }

  void Line(PlotPoint from, PlotPoint to, std::string_view symbol) {
    const int steps = std::max(
        {std::abs(ColumnOf(to.x) - ColumnOf(from.x)), std::abs(RowOf(to.y) - RowOf(from.y)), 1});
    for (int step = 0; step <= steps; ++step) {
      const double part = static_cast<double>(step) / steps;
      Put({std::lerp(from.x, to.x, part), std::lerp(from.y, to.y, part)}, symbol);
    }
  }

  // Writes ASCII text from `column` on, unless that would cover anything but a line.
  bool Write(int row, int column, std::string_view text) {
    if (row < 0 || row >= rows_ || column < 0 || column + std::ssize(text) > columns_) return false;
    const std::span cells = std::span(cells_[row]).subspan(column, text.size());
    const auto is_free = [](const std::string& cell) {
      return cell == " " || cell == "·" || cell == "─" || cell == "┄";
    };
    if (!std::ranges::all_of(cells, is_free)) return false;
    std::ranges::copy(text, cells.begin());
    return true;
  }

  [[nodiscard]] std::string Text() const {
    std::vector<std::string> ticks(rows_);
    for (double power = plot_.lowest.y; power <= plot_.highest.y; ++power) {
      ticks[RowOf(power)] = PowerOfTenText(power);
    }
    std::string text = "GOP/s\n";
    for (int row = 0; row < rows_; ++row) {
      text += PadLeft(ticks[row], kAxisWidth - 1) + (ticks[row].empty() ? " │" : " ┤") +
              Join(cells_[row], "");
      text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    std::vector<std::string> axis(columns_, "─");
    std::string labels;
    for (double power = plot_.lowest.x; power <= plot_.highest.x; ++power) {
      axis[ColumnOf(power)] = "┬";
      const std::string label = PowerOfTenText(power);
      labels = PadRight(labels + " ", kAxisWidth + 1 + ColumnOf(power) - label.size() / 2) + label;
    }
    return Format("{}{}└{}\n{}\n{}\n", text, PadLeft("", kAxisWidth), Join(axis, ""), labels,
                  PadLeft("operations per byte", kAxisWidth + columns_));
  }

 private:
  static int Scale(double value, double first, double last, int cells) {
    const auto cell = static_cast<int>(std::lround((value - first) / (last - first) * (cells - 1)));
    return std::clamp(cell, 0, cells - 1);
  }

  const RooflinePlot& plot_;
  int columns_;
  int rows_;
  std::vector<std::vector<std::string>> cells_;
};

// As many items on each line as fit.
std::string Flow(const std::vector<std::string>& items, size_t width) {
  std::vector<std::string> lines;
  for (const std::string& item : items) {
    if (lines.empty() || DisplayWidth(lines.back() + "   " + item) > width) {
      lines.push_back(item);
    } else {
      lines.back() += "   " + item;
    }
  }
  return Join(lines, "\n");
}

std::string Legend(const RooflinePlot& plot, size_t width) {
  std::vector<std::string> levels;
  for (size_t level = 0; level < plot.levels.size(); ++level) {
    levels.push_back(Format("{} {}", kMarks[level % kMarks.size()], plot.level_keys[level]));
  }
  std::vector<std::string> rates;
  for (const PlotRoof& roof : plot.roofs) {
    if (!roof.level) rates.push_back("─ " + roof.label);
  }
  if (!plot.data_sheet_legend.empty()) rates.push_back(plot.data_sheet_legend);
  if (std::ranges::any_of(plot.marks,
                          [](const PlotMark& mark) { return mark.before.has_value(); })) {
    rates.emplace_back("hollow: before");
  }
  if (!plot.estimate_legend.empty()) rates.push_back(plot.estimate_legend);
  std::string text = Format("{}\n{}\n", Flow(levels, width), Flow(rates, width));
  for (const PlotEntry& entry : plot.legend) text += Format("{:>4}  {}\n", entry.key, entry.text);
  return text;
}

}  // namespace

std::string RooflineText(const RooflinePlot& plot, size_t width, size_t height) {
  const auto columns = static_cast<int>(width - kAxisWidth - 1);
  Canvas canvas(plot, columns, static_cast<int>(height - kAxisLines));
  for (const PlotRoof& roof : plot.roofs) canvas.Line(roof.from, roof.to, roof.level ? "·" : "─");
  for (const PlotMark& mark : plot.marks) {
    if (mark.before) canvas.Line(*mark.before, mark.at, "┄");
  }
  for (const PlotMark& mark : plot.marks) {
    if (mark.before) canvas.Put(*mark.before, kEarlierMarks[mark.level % kMarks.size()]);
  }
  // Last to first, so that the longest kernel's DRAM mark is on top.
  for (auto mark = plot.marks.rbegin(); mark != plot.marks.rend(); ++mark) {
    canvas.Put(mark->at, kMarks[mark->level % kMarks.size()]);
  }
  for (const PlotMark& mark : plot.marks) {
    canvas.Write(canvas.RowOf(mark.at.y), canvas.ColumnOf(mark.at.x) + 1,
                 plot.legend[mark.entry].key);
  }
  for (const PlotRoof& roof : plot.roofs) {
    const std::string name = roof.level ? plot.levels[*roof.level] : roof.label;
    const PlotPoint end = roof.level ? roof.from : roof.to;
    const int column =
        roof.level ? canvas.ColumnOf(end.x) : columns - static_cast<int>(name.size());
    if (!canvas.Write(canvas.RowOf(end.y) - (roof.level ? 0 : 1), column, name)) {
      canvas.Write(canvas.RowOf(end.y) + (roof.level ? 0 : 1), column + (roof.level ? 4 : 0), name);
    }
  }
  return canvas.Text() + Legend(plot, width);
}

std::vector<std::string> RooflineBoundsText(const Analysis& analysis) {
  std::vector<std::string> lines;
  for (const RooflinePoint& point : analysis.roofline->points) {
    const KernelAnalysis& kernel = analysis.kernels[point.kernel];
    if (!point.is_drawn || !kernel.is_detailed || !point.IsExtrapolated()) continue;
    if (point.operations == 0) continue;
    const std::string most = std::isnan(point.operations_high)
                                 ? ""
                                 : ", and the ceilings allow " + CompactText(point.operations_high);
    lines.push_back(Format(
        "#{}: of ~{} {} operations, {} are from counted launches or like ones{}.", kernel.row,
        CompactText(point.operations), point.data_type, CompactText(point.operations_low), most));
  }
  return lines;
}

Table CeilingTable(const Roofline& roofline) {
  Table table{"4.3", "Ceilings", {"Ceiling", "Value", "Unit", "Source"}};
  for (const Ceiling& ceiling : roofline.ceilings) {
    table.rows.push_back({TextCell(ceiling.label), NumberCell(ceiling.value),
                          TextCell(ceiling.unit),
                          TextCell(ceiling.is_measured ? "measured" : "data sheet")});
  }
  return table;
}

Table RooflinePointTable(const Analysis& analysis) {
  const Roofline& roofline = *analysis.roofline;
  Table table{"4.4", "Roofline Points", {"#", "Kernel", "Type", "GOP/s"}};
  for (const std::string& level : roofline.levels)
    table.headings.push_back(ToUpper(level) + " OP/B");
  table.headings.insert(table.headings.end(), {"Pct of roof", "Roof"});
  for (const RooflinePoint& point : roofline.points) {
    const KernelAnalysis& kernel = analysis.kernels[point.kernel];
    if (!point.is_drawn || !kernel.is_detailed) continue;
    const std::string dispatch = point.dispatch ? Format(", dispatch {}", *point.dispatch) : "";
    Row row{IntegerCell(kernel.row), TextCell(kernel.label + dispatch),
            TextCell(point.operations > 0 ? point.data_type : "no arithmetic"),
            Estimated(NumberCell(point.operations / point.duration_ns), point.estimate)};
    for (const double bytes : point.bytes) {
      row.push_back(std::isnan(bytes) ? Cell{Missing::kNotCollected}
                    : bytes == 0
                        ? Cell{Missing::kNoActivity}
                        : Estimated(NumberCell(point.operations / bytes), point.estimate, false));
    }
    const Ceiling* roof = roofline.Find(point.bound_by);
    row.push_back(Estimated({.value = point.percent_of_roof, .load_percent = point.percent_of_roof},
                            point.estimate, false));
    row.push_back(TextCell(roof ? roof->label : "unknown"));
    table.rows.push_back(std::move(row));
  }
  for (const UnplacedKernel& unplaced : roofline.unplaced) {
    const KernelAnalysis& kernel = analysis.kernels[unplaced.kernel];
    if (!kernel.is_detailed) continue;
    Row& row = table.rows.emplace_back(Row{IntegerCell(kernel.row), TextCell(kernel.label)});
    row.resize(table.headings.size() - 1);
    row.push_back(TextCell("not placed: " + unplaced.reason));
  }
  return table;
}

}  // namespace ridge
