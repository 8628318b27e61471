#include "view/files/comparison_json.hpp"

#include "view/files/json_parts.hpp"

namespace ridge {
namespace {

void WriteChanges(const std::vector<Change>& changes, JsonWriter& json) {
  json.Key("changes").Objects(DistinctChanges(changes), [&](const Change& change) {
    json.Member("name", change.entry->name);
    json.Member("unit", change.entry->unit);
    json.Member("baseline", (*change.baseline)[Statistic::kAvg]);
    json.Member("current", (*change.current)[Statistic::kAvg]);
    json.Member("absolute", change.Absolute());
    json.Member("percent", change.RelativePercent());
    WriteEstimate(Weaker(change.baseline->estimate, change.current->estimate), json);
  });
}

void WriteSpeedup(const Speedup& speedup, JsonWriter& json) {
  json.Member("verdict", Name(speedup.verdict));
  json.Key("speedup").Object([&] {
    json.Member("value", speedup.value);
    json.Member("low", speedup.low);
    json.Member("high", speedup.high);
  });
}

void WriteWholeTime(const WholeTime& time, JsonWriter& json) {
  json.Member("baseline_ns", time.baseline_ns);
  json.Member("current_ns", time.current_ns);
  json.Member("repetitions", time.repetitions);
  WriteSpeedup(time.speedup, json);
}

void WriteWholeRun(const Analysis& baseline, const Analysis& current, const Comparison& comparison,
                   JsonWriter& json) {
  json.Key("total").Object([&] {
    WriteWholeTime(comparison.total, json);
    WriteEstimate(Weaker(baseline.timing.estimate, current.timing.estimate), json);
  });
  if (comparison.wall) json.Key("wall").Object([&] { WriteWholeTime(*comparison.wall, json); });
  json.Key("account").Objects(comparison.account, [&](const Difference& difference) {
    json.Member("reason", Name(difference.reason));
    json.Member("ns", difference.ns);
    json.Key("kernels").Objects(difference.kernels, [&](const KernelDifference& kernel) {
      if (kernel.baseline) json.Member("baseline", baseline.kernels[*kernel.baseline].name);
      if (kernel.current) json.Member("current", current.kernels[*kernel.current].name);
      json.Member("ns", kernel.ns);
    });
  });
  json.Key("like_launches").Objects(comparison.like_launches, [&](const LikeLaunches& like) {
    json.Member("kernel", current.kernels[like.current].name);
    if (like.shape) {
      json.Member("grid_size", like.shape->front());
      json.Member("workgroup_size", like.shape->back());
    }
    WriteSpeedup(like.speedup, json);
  });
}

void WriteComparison(const Analysis& baseline, const Analysis& current,
                     const Comparison& comparison, JsonWriter& json) {
  json.Member("verdict", Name(OverallVerdict(comparison)));
  json.Member("on", kDecidingTimeNames[size_t(comparison.on)]);
  json.Member("baseline_count", comparison.baseline_count);
  json.Member("threshold_percent", comparison.threshold_percent);
  json.Member("clock_ratio", comparison.clock_ratio);
  WriteWholeRun(baseline, current, comparison, json);
  json.Key("kernels").Objects(comparison.pairs, [&](const KernelPair& pair) {
    const KernelAnalysis& before = baseline.kernels[pair.baseline];
    const KernelAnalysis& after = current.kernels[pair.current];
    json.Member("baseline", before.name);
    json.Member("current", after.name);
    WriteJudgement(pair, json);
    json.Key("causes").Objects(pair.moves, [&](const Move& move) {
      json.Member("name", move.metric);
      json.Member("baseline", move.baseline);
      json.Member("current", move.current);
      WriteEstimate(move.estimate, json);
    });
    WriteChanges(ChangesBetween(baseline.layout, before, current.layout, after), json);
  });
  json.Key("only_in_baseline").Array(comparison.only_in_baseline, [&](size_t i) {
    json.Value(baseline.kernels[i].name);
  });
  json.Key("only_in_current").Array(comparison.only_in_current, [&](size_t i) {
    json.Value(current.kernels[i].name);
  });
  WriteChanges(ChangesBetween(baseline.layout, baseline, current.layout, current), json);
  WriteNotes(comparison.notes, json);
}

}  // namespace

void WriteJudgement(const KernelPair& pair, JsonWriter& json) {
  json.Member("paired_by", Name(pair.rule));
  WriteSpeedup(pair.speedup, json);
}

void WriteComparisons(const Report& report, JsonWriter& json) {
  size_t index = 0;
  json.Key("comparisons").Objects(report.comparisons, [&](const Comparison& comparison) {
    json.Member("workload", ++index);
    WriteComparison(report.workloads.front(), report.workloads[index], comparison, json);
  });
}

}  // namespace ridge
