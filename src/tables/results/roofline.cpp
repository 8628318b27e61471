#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

struct Traffic {
  std::string_view level;
  double bytes;
};

template <typename Pair>
std::vector<Pair> BytesByLevel(const RooflinePoint& point, const Roofline& roofline) {
  std::vector<Pair> bytes;
  bytes.reserve(point.bytes.size());
  for (size_t i = 0; i < point.bytes.size(); ++i)
    bytes.push_back({roofline.levels[i], point.bytes[i]});
  return bytes;
}

}  // namespace

Shape<RooflinePoint> RooflinePointShape() {
  using Point = RooflinePoint;
  return Shape<Point>{
      KernelOf(&Point::kernel),
      {"dispatch", &Point::dispatch, "The launch, where there is a point for each."},
      {"data_type", &Point::data_type, "There is a point for each type that the kernel uses."},
      {"operations", &Point::operations, "Of that type, in all selected launches."},
      {"matrix_operations", &Point::matrix_operations, "Those of them on matrix units."},
      {"bytes", BytesByLevel<std::pair<std::string_view, double>>, "Moved at each memory level."},
      {"duration_ns", &Point::duration_ns, "The launches' GPU time."},
      {"bound_by", IfAny(&Point::bound_by), "The ceiling that it is closest to."},
      {"percent_of_roof", &Point::percent_of_roof, "How close."},
      EstimateOf(&Point::estimate),
      {"operations_bounds",
       When(&Point::IsExtrapolated),
       "Where some launches are like no counted one:",
       {{"low", &Point::operations_low, "the operations if they did none."},
        {"high", &Point::operations_high, "the operations if they ran at the ceilings."}}}}
      .WithColumns({{"levels",
                     BytesByLevel<Traffic>,
                     "",
                     {{"level", &Traffic::level, "The memory level."},
                      {"bytes", &Traffic::bytes, "Moved at that level."}}}});
}

Shape<Ceiling> CeilingShape() {
  return {{"name", &Ceiling::name, "A memory level, or a unit and data type."},
          {"data_type", IfAny(&Ceiling::data_type), "Absent for a memory level."},
          {"value", Always(&Ceiling::value), "The peak rate."},
          {"unit", &Ceiling::unit, "Of the value."},
          {"source", &Ceiling::Source, "measured or data_sheet."}};
}

Shape<Roofline> RooflineShape() {
  return {{"ceilings", &Roofline::ceilings, "The peak rates of the GPU.", CeilingShape()},
          {"points", &Roofline::points, "Longest-running first.", RooflinePointShape()},
          {"unplaced",
           &Roofline::unplaced,
           "The kernels that have no point.",
           {KernelOf(&UnplacedKernel::kernel), {"reason", &UnplacedKernel::reason, "Why."}}}};
}

}  // namespace ridge::tables
