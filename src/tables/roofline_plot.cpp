#include "tables/roofline_plot.hpp"

#include <set>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/device_text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

constexpr size_t kMostEntries = 12;

std::optional<PlotPoint> PlaceOf(const RooflinePoint& point, size_t level) {
  if (!(point.operations > 0 && point.bytes[level] > 0)) return std::nullopt;
  return PlotPoint{std::log10(point.operations / point.bytes[level]),
                   std::log10(point.operations / point.duration_ns)};
}

// Returns the compute ceilings that the marks lie under.
std::set<std::string> AddMarks(const Report& report, size_t index, RooflinePlot& plot) {
  const Analysis& analysis = report.workloads[index];
  std::set<std::string> ceilings;
  std::set<std::string> keys;
  for (const RooflinePoint& point : analysis.roofline->points) {
    const KernelAnalysis& kernel = analysis.kernels[point.kernel];
    if (!point.is_drawn || !kernel.is_detailed || point.operations == 0) continue;
    if (plot.legend.size() == kMostEntries) break;
    const RooflinePoint* before = PointBefore(report, index, point);
    for (size_t level = 0; level < point.bytes.size(); ++level) {
      const std::optional<PlotPoint> at = PlaceOf(point, level);
      if (!at || IsBypassed(point, level)) continue;
      plot.marks.push_back(
          {*at, before ? PlaceOf(*before, level) : std::nullopt, level, plot.legend.size()});
    }
    std::string key = point.dispatch ? Format("d{}", *point.dispatch) : std::to_string(kernel.row);
    while (!keys.insert(key).second) key += '\'';
    const auto estimate = Weaker(point.estimate, before ? before->estimate : std::nullopt);
    const std::string mark = estimate ? ", ~" + ShareText(estimate->time_coverage) : "";
    plot.legend.push_back(
        {key, Format("{} ({}{})", Printable(kernel.label), point.data_type, mark)});
    if (estimate) plot.estimate_legend = "~N%: estimated, describing N% of the time";
    ceilings.insert(point.compute_ceiling);
    if (before) ceilings.insert(before->compute_ceiling);
  }
  return ceilings;
}

std::string RoofLabel(const Ceiling& ceiling, RooflinePlot& plot) {
  if (!ceiling.is_measured) plot.data_sheet_legend = "* from the data sheet, not measured";
  return Format("{} {}{}", ceiling.label, RateText(ceiling.value, ceiling.unit),
                ceiling.is_measured ? "" : "*");
}

// To the marks and `places`.
void FitAxes(std::vector<PlotPoint> places, RooflinePlot& plot) {
  for (const PlotMark& mark : plot.marks)
    places.insert(places.end(), {mark.at, mark.before.value_or(mark.at)});
  const auto [left, right] = std::ranges::minmax(places, {}, &PlotPoint::x);
  const auto [bottom, top] = std::ranges::minmax(places, {}, &PlotPoint::y);
  constexpr double kMargin = 0.15;
  plot.lowest = {std::floor(left.x - kMargin), std::floor(bottom.y - kMargin)};
  plot.highest = {std::ceil(right.x + kMargin), std::ceil(top.y + kMargin)};
}

void AddRoofs(const std::vector<const Ceiling*>& memory, const std::vector<const Ceiling*>& compute,
              const Roofline& roofline, RooflinePlot& plot) {
  const auto highest = [](const std::vector<const Ceiling*>& ceilings) {
    return std::log10(std::ranges::max(ceilings, {}, &Ceiling::value)->value);
  };
  // Each ridge is in view, with a decade of slope before it and of plateau after it.
  std::vector<PlotPoint> places;
  for (const Ceiling* bandwidth : memory) {
    for (const Ceiling* rate : compute) {
      const PlotPoint ridge{std::log10(rate->value / bandwidth->value), std::log10(rate->value)};
      places.insert(places.end(), {{ridge.x - 0.8, ridge.y - 0.8}, {ridge.x + 0.8, ridge.y}});
    }
  }
  FitAxes(places, plot);

  for (const Ceiling* ceiling : memory) {
    const double slope = std::log10(ceiling->value);
    const double start = std::max(plot.lowest.x, plot.lowest.y - slope);
    const size_t level =
        std::ranges::find(roofline.levels, ceiling->name) - roofline.levels.begin();
    const PlotPoint ridge{highest(compute) - slope, highest(compute)};
    plot.level_keys[level] = RoofLabel(*ceiling, plot);
    plot.roofs.push_back({{start, start + slope}, ridge, plot.level_keys[level], level});
  }
  for (const Ceiling* ceiling : compute) {
    const double rate = std::log10(ceiling->value);
    plot.roofs.push_back(
        {{rate - highest(memory), rate}, {plot.highest.x, rate}, RoofLabel(*ceiling, plot)});
  }
}

}  // namespace

const RooflinePoint* PointBefore(const Report& report, size_t index, const RooflinePoint& point) {
  if (index == 0 || point.dispatch || !report.workloads.front().roofline) return nullptr;
  const std::vector<KernelPair>& pairs = report.comparisons[index - 1].pairs;
  const auto pair = std::ranges::find(pairs, point.kernel, &KernelPair::current);
  if (pair == pairs.end()) return nullptr;
  const RooflinePoint* found = nullptr;
  for (const RooflinePoint& before : report.workloads.front().roofline->points) {
    if (before.kernel != pair->baseline || !before.is_drawn) continue;
    if (!found || before.data_type == point.data_type) found = &before;
  }
  return found;
}

bool IsBypassed(const RooflinePoint& point, size_t level) {
  return level > 0 && point.bytes[level] < point.bytes[0] / 10;
}

std::optional<RooflinePlot> PlotRoofline(const Report& report, size_t index) {
  const Analysis& analysis = report.workloads[index];
  if (!analysis.roofline) return std::nullopt;
  const Roofline& roofline = *analysis.roofline;
  RooflinePlot plot{.title =
                        Format("{} on {}", Printable(analysis.name), DeviceText(analysis.device))};
  if (index > 0) plot.title += ", with arrows from " + Printable(report.workloads.front().name);
  for (const std::string& level : roofline.levels) {
    const Ceiling* ceiling = roofline.Find(level);
    plot.levels.push_back(ceiling ? ceiling->label : ToUpper(level));
  }
  plot.level_keys = plot.levels;

  std::set<std::string> in_use = AddMarks(report, index, plot);
  in_use.erase("");
  if (in_use.empty()) in_use.insert("vector_fp32");
  std::vector<const Ceiling*> memory;
  std::vector<const Ceiling*> compute;
  for (const Ceiling& ceiling : roofline.ceilings) {
    if (ceiling.data_type.empty()) {
      memory.push_back(&ceiling);
    } else if (in_use.contains(ceiling.name) || !roofline.data_types.empty()) {
      compute.push_back(&ceiling);
    }
  }
  if (!memory.empty() && !compute.empty()) {
    AddRoofs(memory, compute, roofline, plot);
    return plot;
  }
  if (plot.marks.empty()) return std::nullopt;
  FitAxes({}, plot);
  return plot;
}

}  // namespace ridge
