#include "base/text.hpp"
#include "view/files/json_parts.hpp"
#include "view/page/documents.hpp"
#include "view/text/charts/roofline_plot.hpp"

namespace ridge {
namespace {

// Giga-operations a second, and operations per byte at each level.
void WritePlace(const RooflinePoint& point, JsonWriter& json) {
  json.Member("rate", point.operations / point.duration_ns);
  json.Key("intensities").Array(point.bytes, [&](double bytes) {
    json.Value(point.operations / bytes);
  });
  WriteEstimate(point.estimate, json);
}

void WritePoint(const Report& report, size_t index, const RooflinePoint& point, JsonWriter& json) {
  json.Member("kernel", report.workloads[index].kernels[point.kernel].kernel);
  if (point.dispatch) json.Member("dispatch", *point.dispatch);
  json.Member("data_type", point.data_type);
  json.Member("time_percent", report.workloads[index].kernels[point.kernel].percent);
  json.Member("is_main", point.is_drawn);
  json.Member("compute_ceiling", point.compute_ceiling);
  json.Member("bound_by", point.bound_by);
  json.Member("percent_of_roof", point.percent_of_roof);
  WritePlace(point, json);
  size_t level = 0;
  json.Key("bypassed").Array(point.bytes, [&](double) { json.Value(IsBypassed(point, level++)); });
  if (const RooflinePoint* before = PointBefore(report, index, point)) {
    json.Key("before").Object([&] { WritePlace(*before, json); });
  }
}

void WriteCeiling(const Ceiling& ceiling, JsonWriter& json) {
  json.Member("name", ceiling.name);
  json.Member("label", ceiling.label);
  if (!ceiling.data_type.empty()) json.Member("data_type", ceiling.data_type);
  json.Member("value", ceiling.value);
  json.Member("unit", ceiling.unit);
  json.Member("measured", ceiling.is_measured);
}

}  // namespace

std::string RooflineJson(const Report& report, size_t index) {
  const Analysis& analysis = report.workloads[index];
  if (!analysis.roofline) return "null";
  Roofline roofline = *analysis.roofline;
  const auto is_minor = [&](const auto& each) {
    return !analysis.kernels[each.kernel].is_detailed;
  };
  std::erase_if(roofline.points, is_minor);
  std::erase_if(roofline.unplaced, is_minor);

  JsonWriter json;
  json.Object([&] {
    json.Key("levels").Objects(roofline.levels, [&](const std::string& level) {
      const Ceiling* ceiling = roofline.Find(level);
      json.Member("name", level);
      json.Member("label", ceiling ? ceiling->label : ToUpper(level));
    });
    json.Key("ceilings").Objects(roofline.ceilings, [&](const Ceiling& ceiling) {
      WriteCeiling(ceiling, json);
    });
    json.Key("points").Objects(roofline.points, [&](const RooflinePoint& point) {
      WritePoint(report, index, point, json);
    });
    json.Key("unplaced").Objects(roofline.unplaced, [&](const UnplacedKernel& unplaced) {
      json.Member("kernel", analysis.kernels[unplaced.kernel].kernel);
      json.Member("reason", unplaced.reason);
    });
  });
  return json.Take();
}

}  // namespace ridge
