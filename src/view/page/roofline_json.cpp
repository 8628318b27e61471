#include "base/text.hpp"
#include "tables/roofline_plot.hpp"
#include "view/files/json_report.hpp"
#include "view/page/documents.hpp"
#include "view/page/shapes.hpp"

namespace ridge::page {
namespace {

using tables::Shape;
using Point = RooflinePoint;

Shape<Point> PlaceShape() {
  const auto intensities = [](const Point& point) {
    std::vector<double> levels = point.bytes;
    for (double& level : levels) level = point.operations / level;
    return levels;
  };
  return {"RooflinePlace",
          {{"rate", [](const Point& own) { return own.operations / own.duration_ns; }, "In GOP/s."},
           {"intensities", intensities, "Operations per byte, at each level."},
           tables::EstimateOf(&Point::estimate)}};
}

Shape<Point> PointShape() {
  const auto share = [](const Point& point, const Analysis& analysis) {
    return analysis.kernels[point.kernel].percent;
  };
  const auto bypassed = [](const Point& point) {
    std::vector<bool> levels(point.bytes.size());
    for (size_t i = 0; i < levels.size(); ++i) levels[i] = IsBypassed(point, i);
    return levels;
  };
  const auto before = [](const Point& point, const Analysis& analysis, const Report& report) {
    return PointBefore(report, &analysis - report.workloads.data(), point);
  };
  return {
      "RooflinePoint",
      {PlaceShape(),
       KernelIdOf(&Point::kernel),
       tables::RooflinePointShape().Only({"dispatch", "data_type", "bound_by", "percent_of_roof"}),
       {"time_percent", share, "Its kernel's share of the time."},
       {"is_main", &Point::is_drawn, "Whether it is a main type of its kernel."},
       {"compute_ceiling", &Point::compute_ceiling},
       {"bypassed", bypassed, "For each level."},
       {"before", before, "In the baseline.", PlaceShape()}}};
}

template <typename T>
auto OfTopKernels(std::vector<T> Roofline::*member) {
  return [member](const Roofline& roofline, const Analysis& analysis) {
    std::vector<T> kept;
    std::ranges::copy_if(roofline.*member, std::back_inserter(kept),
                         [&](const T& each) { return analysis.kernels[each.kernel].is_detailed; });
    return kept;
  };
}

std::vector<Ceiling> LevelsOf(const Roofline& roofline) {
  std::vector<Ceiling> levels;
  for (const std::string& level : roofline.levels) {
    const Ceiling* ceiling = roofline.Find(level);
    levels.push_back({.name = level, .label = ceiling ? ceiling->label : ToUpper(level)});
  }
  return levels;
}

}  // namespace

tables::Record RooflineShape() {
  const Shape<Ceiling> label{{"label", &Ceiling::label}};
  return Shape<Roofline>{
      "Roofline",
      {{"levels", LevelsOf, "", {tables::CeilingShape().Only({"name"}), label}},
       {"ceilings", &Roofline::ceilings, "", {"Ceiling", {tables::CeilingShape(), label}}},
       {"points", OfTopKernels(&Roofline::points), "", PointShape()},
       {"unplaced",
        OfTopKernels(&Roofline::unplaced),
        "",
        {KernelIdOf(&UnplacedKernel::kernel), {"reason", &UnplacedKernel::reason}}}}};
}

std::string RooflineJson(const Report& report, size_t index) {
  const Analysis& analysis = report.workloads[index];
  return analysis.roofline ? JsonOf(RooflineShape(), *analysis.roofline, analysis, report) : "null";
}

}  // namespace ridge::page
