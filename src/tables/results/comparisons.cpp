#include <ranges>

#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

// A comparison with the two analyses that its indices lead into.
struct Sides {
  const Comparison* comparison;
  size_t index;  // Of the current one in the report.
  const Analysis* baseline;
  const Analysis* current;
};

Sides SidesOf(const Comparison& comparison, const Report& report) {
  const size_t index = &comparison - report.comparisons.data() + 1;
  return {&comparison, index, &report.workloads.front(), &report.workloads[index]};
}

// The name of a kernel on one side, and a column with its row.
template <typename T, typename Index>
Shape<T> KernelOn(const Analysis* Sides::*side, Index T::*member, std::string_view key,
                  std::string_view column) {
  const auto kernel = [=](const T& own, const Sides& sides) {
    const std::optional<size_t> index = own.*member;
    return index ? &(sides.*side)->kernels[*index] : nullptr;
  };
  const std::string_view meaning =
      side == &Sides::baseline ? "The kernel in the baseline." : "The kernel in this workload.";
  return {{kernel, Shape<KernelAnalysis>{{key, &KernelAnalysis::name, meaning}}.WithColumns(
                       {{column, &KernelAnalysis::row, meaning}})}};
}

template <typename T>
Shape<T> BothKernelsShape() {
  return {KernelOn(&Sides::baseline, &T::baseline, "baseline", "baseline_kernel_id"),
          KernelOn(&Sides::current, &T::current, "current", "kernel_id")};
}

auto NamesOn(const Analysis* Sides::*side, std::vector<size_t> Comparison::*indices) {
  return [=](const Sides& sides) {
    std::vector<std::string_view> names;
    for (const size_t i : sides.comparison->*indices)
      names.push_back((sides.*side)->kernels[i].name);
    return names;
  };
}

std::vector<Change> ChangesOf(const Subject& before, const Subject& after, const Sides& sides) {
  return DistinctChanges(
      ChangesBetween(sides.baseline->layout, before, sides.current->layout, after));
}

Shape<KernelPair> PairShape() {
  const auto changes = [](const KernelPair& pair, const Sides& sides) {
    return ChangesOf(sides.baseline->kernels[pair.baseline], sides.current->kernels[pair.current],
                     sides);
  };
  return {BothKernelsShape<KernelPair>(),
          {"paired_by", &KernelPair::rule, "The rule that paired them."},
          {&KernelPair::speedup, JudgementShape()},
          {"causes",
           &KernelPair::moves,
           "The metrics that best explain the change.",
           {{"name", &Move::metric, "The metric."},
            {"baseline", &Move::baseline, "Its value in the baseline."},
            {"current", &Move::current, "Its value in this workload."},
            EstimateOf(&Move::estimate)}},
          {"changes", changes, "Largest first.", ChangeShape()}};
}

struct JudgedTime {
  std::string_view name;
  const WholeTime* time;
  std::optional<Estimate> estimate;
};

JudgedTime GpuTimeOf(const Sides& sides) {
  return {kDecidingTimeNames[size_t(DecidingTime::kGpu)], &sides.comparison->total,
          Weaker(sides.baseline->timing.estimate, sides.current->timing.estimate)};
}

std::optional<JudgedTime> WallTimeOf(const Sides& sides) {
  if (!sides.comparison->wall) return std::nullopt;
  return JudgedTime{kDecidingTimeNames[size_t(DecidingTime::kWall)], &*sides.comparison->wall};
}

std::vector<JudgedTime> TimesOf(const Sides& sides) {
  std::vector<JudgedTime> times{GpuTimeOf(sides)};
  if (const std::optional<JudgedTime> wall = WallTimeOf(sides)) times.push_back(*wall);
  return times;
}

Shape<JudgedTime> TimeShape() {
  return Shape<JudgedTime>{
      {&JudgedTime::time,
       {{"baseline_ns", &WholeTime::baseline_ns, "The baseline's, as recorded."},
        {"current_ns", &WholeTime::current_ns, "This workload's, as recorded."},
        {"repetitions", &WholeTime::repetitions, "This run's repetitions over the baseline's."},
        {&WholeTime::speedup, JudgementShape()}}},
      EstimateOf(&JudgedTime::estimate)}
      .WithColumns({{"time", &JudgedTime::name, "gpu or wall."}});
}

Shape<Difference> DifferenceShape() {
  const Shape<KernelDifference> part{BothKernelsShape<KernelDifference>(),
                                     {"ns", &KernelDifference::ns, "Its part of the difference."}};
  const auto parts = [](const Difference& all) {
    return all.kernels.empty() ? std::vector<KernelDifference>{{.ns = all.ns}} : all.kernels;
  };
  return Shape<Difference>{{"reason", &Difference::reason, "Why the totals differ."},
                           {"ns", &Difference::ns, "By how much."},
                           {"kernels", &Difference::kernels, "Largest first.", part}}
      .WithColumns({{"parts", parts, "", part}});
}

Shape<LikeLaunches> LikeLaunchesShape() {
  const auto size = [](size_t i) {
    return [i](const LikeLaunches& like) { return like.shape ? &(*like.shape)[i] : nullptr; };
  };
  return {KernelOn(&Sides::current, &LikeLaunches::current, "kernel", "kernel_id"),
          {"grid_size", size(0), "For one shape of several."},
          {"workgroup_size", size(1), "For one shape of several."},
          {&LikeLaunches::speedup, JudgementShape()}};
}

Shape<Comparison> OwnFieldsShape() {
  return {{"verdict", OverallVerdict, "On the whole; it sets the exit status of ridge check."},
          {"on", [](const Comparison& own) { return kDecidingTimeNames[size_t(own.on)]; },
           "The time that decides: gpu or wall."},
          {"baseline_count", &Comparison::baseline_count, "The runs of the baseline."},
          {"threshold_percent", &Comparison::threshold_percent, "Smaller changes count as none."},
          {"clock_ratio", &Comparison::clock_ratio, "The GPU's clock over the baseline's."},
          {"account", &Comparison::account, "The parts of the difference.", DifferenceShape()},
          {"like_launches", &Comparison::like_launches,
           "Launches of one name and shape with 1% of the time.", LikeLaunchesShape()},
          {"kernels", &Comparison::pairs, "The pairs.", PairShape()},
          {"notes", &Comparison::notes, "Doubts about the comparison.", NoteShape()}};
}

}  // namespace

Shape<Change> ChangeShape() {
  const auto mean_of = [](const MetricValue* Change::*side) {
    return [side](const Change& change) { return (*(change.*side))[Statistic::kAvg]; };
  };
  const auto estimate = [](const Change& change) {
    return Weaker(change.baseline->estimate, change.current->estimate);
  };
  return {{&Change::entry,
           {{"name", &Entry::name, "The metric."}, {"unit", &Entry::unit, "Of its values."}}},
          {"baseline", mean_of(&Change::baseline), "Its avg in the baseline."},
          {"current", mean_of(&Change::current), "Its avg in this workload."},
          {"absolute", &Change::Absolute, "The difference."},
          {"percent", &Change::RelativePercent, "The difference over the baseline."},
          {"estimate", estimate, "Of the less certain side:", EstimateShape()}};
}

Shape<Speedup> JudgementShape() {
  return {{"verdict", &Speedup::verdict, "faster, slower, same or unknown."},
          {"speedup",
           kSelf,
           "The baseline's time over this one's:",
           {{"value", &Speedup::value, "the best guess."},
            {"low", &Speedup::low, "the low end of its 95% interval."},
            {"high", &Speedup::high, "the high end of its 95% interval."}}}};
}

Shape<Comparison> ComparisonShape() {
  const auto changes = [](const Sides& sides) {
    return ChangesOf(*sides.baseline, *sides.current, sides);
  };
  const auto verdict = [](const Sides& sides) { return OverallVerdict(*sides.comparison); };
  return {{SidesOf,
           Shape<Sides>{
               {"workload", &Sides::index, "The workload that is compared with the first."},
               {"total", GpuTimeOf, "All selected GPU time.", TimeShape()},
               {"wall", WallTimeOf, "The main phase's, if both have a timeline.", TimeShape()},
               {&Sides::comparison, OwnFieldsShape()},
               {"only_in_baseline", NamesOn(&Sides::baseline, &Comparison::only_in_baseline),
                "The names of unpaired kernels."},
               {"only_in_current", NamesOn(&Sides::current, &Comparison::only_in_current),
                "The names of unpaired kernels."},
               {"changes", changes, "Over the whole selections, largest first.", ChangeShape()}}
               .WithColumns({{"times", TimesOf, "", TimeShape()},
                             {"overall_verdict", verdict, "The verdict of ridge check."}})}};
}

}  // namespace ridge::tables
