#include "analysis/kernels/roofline.hpp"

#include <unordered_set>

#include "analysis/kernels/launch_totals.hpp"
#include "analysis/kernels/launches.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

// Whether `wanted` is empty or names `name`, or a part of it as FP4 is of "FP6/FP4".
bool IsWanted(const std::vector<std::string>& wanted, std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '/');
  return wanted.empty() || std::ranges::find_first_of(wanted, parts) != wanted.end();
}

class RooflineMaker {
 public:
  RooflineMaker(const Catalog& catalog, const Analysis& analysis, const RooflineOptions& options)
      : analysis_(analysis), options_(options), query_(catalog, analysis) {
    roofline_.data_types = options.data_types;
    const Lineage lineage = catalog.LineageOf(analysis.device);
    for (const RoofDefinition& roof : catalog.roofs) {
      const bool is_level = roof.data_type.empty();
      if (is_level ? !IsWanted(options.levels, roof.name)
                   : !IsWanted(options.data_types, roof.data_type)) {
        continue;
      }
      if (is_level) roofline_.levels.push_back(roof.name);
      roofs_.push_back(&roof);
      query_.AddMetric(roof.amount);
      is_recorded_.push_back(!query_.GetCompiler().Metric(roof.amount).missing);
      AddCeiling(roof, catalog.metrics.at(roof.rate), lineage);
    }
  }

  Roofline Make() && {
    std::vector<RooflinePoint> subjects;
    std::vector<std::span<const DispatchIndex>> sets;
    std::vector<DispatchIndex> longest;
    if (options_.per_dispatch) {
      longest = LongestDispatches(*analysis_.workload, analysis_.dispatches, kMostDispatchPoints);
    }
    ForEachLaunch(analysis_, longest, [&](const SelectedLaunch& launch) {
      subjects.push_back({.kernel = static_cast<size_t>(&launch.kernel - analysis_.kernels.data()),
                          .dispatch = launch.dispatch.id,
                          .duration_ns = launch.dispatch.duration_ns});
      sets.emplace_back(&longest[sets.size()], 1);
    });
    for (size_t i = 0; i < analysis_.kernels.size() && !options_.per_dispatch; ++i) {
      subjects.push_back({.kernel = i, .duration_ns = analysis_.kernels[i].timing.total_ns});
      sets.emplace_back(analysis_.kernels[i].dispatches);
    }
    // A query holds some kilobytes for each set, and each run of it costs a pass over the workload.
    const size_t batch = std::max<size_t>(4096, sets.size() / 32);
    for (size_t first = 0; first < sets.size(); first += batch) {
      const auto some = std::span(sets).subspan(first, std::min(batch, sets.size() - first));
      const auto totals = TotalsOverLaunches(*analysis_.workload, query_, roofs_.size(), some);
      for (size_t i = 0; i < some.size(); ++i) {
        subjects[first + i].estimate = EstimateOfTimes(*analysis_.workload, some[i]);
        Place(subjects[first + i], totals[i]);
      }
    }
    return std::move(roofline_);
  }

 private:
  using Totals = std::span<const LaunchTotal>;  // One for each roof.

  void AddCeiling(const RoofDefinition& roof, const MetricDefinition& rate,
                  const Lineage& lineage) {
    Compiler& compiler = query_.GetCompiler();
    const std::optional<Compiled> peak = compiler.Peak(roof.rate);
    const bool has_the_unit = compiler.Metric(roof.amount).missing != Missing::kNotOnThisChip;
    if (!peak || peak->missing || !has_the_unit) return;
    const Node& node = compiler.GetProgram().Nodes()[peak->value];
    if (node.op != Op::kConstant) return;
    roofline_.ceilings.push_back({roof.name, roof.data_type, rate.label.Or(lineage, roof.name),
                                  rate.unit.Or(lineage, ""), node.constant,
                                  analysis_.device.Fact("roof_" + roof.name).has_value()});
  }

  // A point for each data type, with kUnknown operations where some were not counted.
  [[nodiscard]] std::vector<RooflinePoint> PointsOf(const RooflinePoint& subject,
                                                    Totals totals) const {
    std::vector<RooflinePoint> points;
    for (size_t i = 0; i < roofs_.size(); ++i) {
      const auto& [name, data_type, amount, rate] = *roofs_[i];
      if (data_type.empty() || totals[i].missing == Missing::kNotOnThisChip) continue;
      auto point = std::ranges::find(points, data_type, &RooflinePoint::data_type);
      if (point == points.end()) {
        point = points.insert(point, subject);
        point->data_type = data_type;
      }
      const double operations = std::round(totals[i].value);
      const Ceiling* ceiling = roofline_.Find(name);
      // The type runs under the ceiling of the unit that does most of it.
      if (operations > point->operations) point->compute_ceiling = ceiling ? name : "";
      point->operations += operations;
      if (name.starts_with("matrix")) point->matrix_operations = operations;
      point->estimate = Weaker(point->estimate, totals[i].estimate);
      point->operations_low += std::round(totals[i].described);
      point->operations_high += std::round(Highest(totals[i], ceiling));
    }
    return points;
  }

  static double Highest(const LaunchTotal& total, const Ceiling* ceiling) {
    if (total.undescribed_ns == 0) return total.value;
    const double most =
        ceiling ? total.described + total.undescribed_ns * ceiling->value : kUnknown;
    return most < total.value ? total.value : most;  // A measured ceiling can be beaten.
  }

  void Place(RooflinePoint subject, Totals totals) {
    if (std::isnan(subject.duration_ns)) return Refuse(subject, "it has no duration");
    // The counts are of all launches, so the time must be.
    if (subject.estimate && !analysis_.workload->totals) {
      subject.duration_ns /= subject.estimate->coverage;
    }
    const auto is_unknown = [](double value) { return std::isnan(value); };
    for (size_t i = 0; i < roofs_.size(); ++i) {
      if (!roofs_[i]->data_type.empty()) continue;
      subject.bytes.push_back(std::round(totals[i].value));
      subject.estimate = Weaker(subject.estimate, totals[i].estimate);
    }
    if (std::ranges::all_of(subject.bytes, is_unknown)) {
      return Refuse(subject, "its memory traffic was not counted");
    }

    std::vector<RooflinePoint> points = PointsOf(subject, totals);
    const bool lacks_some =
        points.empty() || std::ranges::any_of(points, is_unknown, &RooflinePoint::operations);
    // That it does no arithmetic rests on the counts of every type.
    for (const RooflinePoint& point : points) {
      subject.estimate = Weaker(subject.estimate, point.estimate);
      subject.operations_high += point.operations_high;
    }
    std::erase_if(points, [](const RooflinePoint& point) { return !(point.operations > 0); });
    if (points.empty()) {
      subject.data_type = options_.data_types.empty() ? "FP32" : options_.data_types.front();
      if (lacks_some) subject.operations = subject.matrix_operations = kUnknown;
      points.push_back(subject);
    }
    if (std::isnan(subject.operations)) {
      // Its traffic is still worth having.
      roofline_.points.push_back(subject);
      return Refuse(subject, "its operations were not counted");
    }
    RefuseUncountedTypes(subject, totals);
    for (RooflinePoint& point : points) FindBound(point);
    MarkMainTypes(points);
    roofline_.points.insert(roofline_.points.end(), points.begin(), points.end());
  }

  // Or a GEMM that missed one pass would seem to do nothing but work out addresses.
  void RefuseUncountedTypes(const RooflinePoint& subject, Totals totals) {
    std::vector<std::string> types;
    for (size_t i = 0; i < roofs_.size(); ++i) {
      const std::string& type = roofs_[i]->data_type;
      const bool is_uncounted = is_recorded_[i] && totals[i].missing == Missing::kNotCollected;
      if (is_uncounted && !type.empty() && std::ranges::count(types, type) == 0)
        types.push_back(type);
    }
    if (types.empty()) return;
    Refuse(subject, Format("its {} operations were not counted", Join(types, ", ")));
  }

  void Refuse(const RooflinePoint& subject, const std::string& reason) {
    if (refused_.insert(subject.kernel).second)
      roofline_.unplaced.push_back({subject.kernel, reason});
  }

  void FindBound(RooflinePoint& point) const {
    const auto consider = [&](const std::string& name, double amount) {
      const Ceiling* ceiling = roofline_.Find(name);
      const double percent = ceiling ? 100 * amount / point.duration_ns / ceiling->value : kUnknown;
      if (std::isnan(percent) || percent <= point.percent_of_roof) return;
      point.percent_of_roof = percent;
      point.bound_by = name;
    };
    consider(point.compute_ceiling, point.operations);
    for (size_t i = 0; i < point.bytes.size(); ++i) consider(roofline_.levels[i], point.bytes[i]);
  }

  // Every kernel computes addresses, so integer work counts for less than floating point. So does a
  // little FP16, as NVIDIA's compiler also sets constants with FP16 multiply-adds.
  void MarkMainTypes(std::vector<RooflinePoint>& points) const {
    constexpr double kAddressDiscount = 16;
    constexpr double kMainShare = 0.25;
    const auto integers = std::ranges::find(points, "I32", &RooflinePoint::data_type);
    const double address_operations = integers == points.end() ? 0 : integers->operations;
    const auto weight = [&](const RooflinePoint& point) {
      const Ceiling* ceiling = roofline_.Find(point.compute_ceiling);
      const bool is_address_like =
          point.data_type == "I32" || point.data_type == "I64" ||
          (point.data_type == "FP16" && point.operations < address_operations);
      return point.operations / (ceiling ? ceiling->value : HUGE_VAL) /
             (is_address_like ? kAddressDiscount : 1);
    };
    std::ranges::stable_sort(points, std::greater(), weight);
    for (RooflinePoint& point : points) {
      point.is_drawn =
          !options_.data_types.empty() || weight(point) >= kMainShare * weight(points[0]);
    }
  }

  const Analysis& analysis_;
  const RooflineOptions& options_;
  MetricQuery query_;
  std::vector<const RoofDefinition*> roofs_;
  std::vector<bool> is_recorded_;       // For each roof: some launch of the workload counted it.
  std::unordered_set<size_t> refused_;  // The kernels in `roofline_.unplaced`.
  Roofline roofline_;
};

}  // namespace

const Ceiling* Roofline::Find(std::string_view name) const {
  const auto found = std::ranges::find(ceilings, name, &Ceiling::name);
  return found == ceilings.end() ? nullptr : &*found;
}

Roofline MakeRoofline(const Catalog& catalog, const Analysis& analysis,
                      const RooflineOptions& options) {
  return RooflineMaker(catalog, analysis, options).Make();
}

}  // namespace ridge
