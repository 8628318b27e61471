#include "report/comparison_json.hpp"

#include "report/json_parts.hpp"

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

void WriteComparison(const Analysis& baseline, const Analysis& current,
                     const Comparison& comparison, JsonWriter& json) {
  json.Member("verdict", Name(OverallVerdict(baseline, current, comparison)));
  json.Member("threshold_percent", comparison.threshold_percent);
  json.Member("clock_ratio", comparison.clock_ratio);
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
  json.Member("verdict", Name(pair.speedup.verdict));
  json.Key("speedup").Object([&] {
    json.Member("value", pair.speedup.value);
    json.Member("low", pair.speedup.low);
    json.Member("high", pair.speedup.high);
  });
}

void WriteComparisons(const Report& report, JsonWriter& json) {
  size_t index = 0;
  json.Key("comparisons").Objects(report.comparisons, [&](const Comparison& comparison) {
    json.Member("workload", ++index);
    WriteComparison(report.workloads.front(), report.workloads[index], comparison, json);
  });
}

}  // namespace ridge
