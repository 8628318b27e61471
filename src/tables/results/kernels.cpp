#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

Shape<Timing> TimingShape() {
  const auto missing = [](const Timing& timing) {
    return If(std::isnan(timing.total_ns), Missing::kNoDuration);
  };
  return {{"count", &Timing::count, "The selected launches."},
          {"total_ns", &Timing::total_ns, "Their GPU time."},
          {"mean_ns", &Timing::mean_ns, "The mean time of a launch."},
          {"median_ns", &Timing::median_ns, "The median time of a launch."},
          {"min_ns", &Timing::min_ns, "The shortest launch."},
          {"max_ns", &Timing::max_ns, "The longest launch."},
          {"missing", missing, "Why there are no times."},
          EstimateOf(&Timing::estimate)};
}

Shape<Load> LoadShape() {
  return {"Load",
          {{When([](const Load& load) { return !std::isnan(load.percent); }),
            {{"percent_of_peak", Always(&Load::percent), "How close it is to its peak."},
             {"unit", &Load::unit, "Its name."},
             {"metric", &Load::metric, "The metric that says so."}}},
           {"missing", &Load::missing, "Why a unit has no value; the load is then a lower bound."},
           EstimateOf(&Load::estimate)}};
}

Shape<Bottleneck> BottleneckShape() {
  return {"Bottleneck",
          {{"limit", &Bottleneck::limit, "What limits it."},
           {"saturated", &Bottleneck::is_saturated, "Whether that unit is near its peak."},
           {"compute", &Bottleneck::compute, "The busiest compute unit.", LoadShape()},
           {"memory", &Bottleneck::memory, "The busiest memory level.", LoadShape()}}};
}

Shape<RankBalance> RanksShape() {
  const auto estimate = [](const RankTime& rank) { return EstimateOfTimes(rank.count, rank.gaps); };
  return {{"count", [](const RankBalance& all) { return all.ranks.size(); }, "How many there are."},
          {"slowest", [](const RankBalance& all) { return all.ranks.front().rank; }, "Its rank."},
          {"mean_ns", &RankBalance::mean_ns, "The mean of their GPU times."},
          {"imbalance_percent", &RankBalance::ImbalancePercent, "The slowest over the mean."},
          {"times",
           &RankBalance::ranks,
           "Slowest first.",
           {{"rank", &RankTime::rank, "Its number in the job."},
            {"count", &RankTime::count, "Its selected launches."},
            {"total_ns", Always(&RankTime::total_ns), "Their GPU time."},
            {"estimate", estimate, "If some have no time of their own.", EstimateShape()}}}};
}

Shape<timeline::MainLine> MainLineShape() {
  using timeline::MainLine;
  return {"MainLine",
          {{"line", &MainLine::place, "As FILE:LINE."},
           {"percent", Always(&MainLine::percent), "Its share of the kernel's time."},
           {"line_count", &MainLine::line_count, "All lines that launched the kernel."}}};
}

}  // namespace

Shape<Subject> TimesAndLimitShape() {
  return {
      "Subject",
      {{&Subject::timing, TimingShape()},
       {"percent", &Subject::percent, "The share of the selection's GPU time."},
       {"percent_estimate", &Subject::percent_estimate,
        "If its own time or the selection's is an estimate.", EstimateShape()},
       {When(&Subject::is_detailed),
        {{"bottleneck", &Subject::bottleneck, "Only for the top kernels:", BottleneckShape()}}}}};
}

Shape<Subject> ClassShape() {
  const auto first = [](const Subject& launches, const Analysis& analysis) {
    return analysis.workload->dispatches[launches.dispatches.front()].id;
  };
  return {{"first_dispatch", first, "The id of its first launch."}, TimesAndLimitShape()};
}

Shape<KernelAnalysis> KernelShape() {
  return {{"name", &KernelAnalysis::name, "The kernel's whole name, demangled."},
          {"short_name", &KernelAnalysis::short_name, "Without template and function arguments."},
          {"label", &KernelAnalysis::label, "Its name in tables, unique in the workload."},
          {"row", &KernelAnalysis::row, "The kernel's number, which -k takes."},
          {"source", &KernelAnalysis::line, "The line that launched most of its time.",
           MainLineShape()},
          TimesAndLimitShape(),
          MetricsShape(),
          {"classes",
           IfAny(&KernelAnalysis::classes),
           "Where its launches do different work, the longest-running classes of them.",
           {ClassShape(), MetricsShape()}}};
}

Shape<Group> GroupShape() {
  return {{"name", &Group::name, "What its launches have in common."},
          {"gpu_ns", [](const Group& group) { return group.GpuNs(); },
           "Their GPU time, with that of its copies."},
          {"copy_count", &Group::copy_count, "Its copies and fills, if it goes by call site."},
          {"idle_ns", &Group::idle_ns, "The GPU's idle time just before its work."},
          TimesAndLimitShape(),
          MetricsShape()};
}

Shape<HistogramBin> BinShape() {
  return {"Bin",
          {{"from_ns", Always(&HistogramBin::from_ns), "Included."},
           {"to_ns", Always(&HistogramBin::to_ns), "Not included."},
           {"count", &HistogramBin::count, "The launches."},
           {"total_ns", Always(&HistogramBin::total_ns), "Their GPU time."}}};
}

Shape<Analysis> SpreadOfTimesShape() {
  const auto estimate = [](const Analysis& analysis) {
    return analysis.histogram.empty() ? std::nullopt : analysis.timing.estimate;
  };
  const auto ranks = [](const Analysis& analysis) {
    return analysis.rank_balance.ranks.empty() ? nullptr : &analysis.rank_balance;
  };
  return {{"histogram", &Analysis::histogram, "The launches by their duration.", BinShape()},
          {"histogram_estimate", estimate, "If some of its times are estimates.", EstimateShape()},
          {"ranks", ranks, "With several ranks, how evenly they share the time.", RanksShape()}};
}

}  // namespace ridge::tables
