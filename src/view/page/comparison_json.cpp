#include "view/files/comparison_json.hpp"

#include "view/files/json_parts.hpp"
#include "view/page/documents.hpp"
#include "view/page/short_number.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/comparison_tables.hpp"
#include "view/text/summary/total_text.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge {
namespace {

void WriteSide(std::string_view side, const MetricValue& value, JsonWriter& json) {
  if (value.missing) return json.Member(side, Name(*value.missing));
  json.Member(side, value[Statistic::kAvg]);
}

void WriteChanges(std::vector<Change> changes, bool with_instances, JsonWriter& json) {
  std::erase_if(changes, [&](const Change& change) {
    return (change.table->per && !with_instances) ||
           (change.baseline->missing && change.current->missing);
  });
  json.Key("changes").Objects(changes, [&](const Change& change) {
    const Entry& entry = *change.entry;
    json.Member("block", change.table->block);
    json.Member("table", change.table->title);
    json.Member("id", entry.id);
    json.Member("name", entry.name);
    json.Member("label", entry.column.empty() ? entry.label : entry.label + ": " + entry.column);
    json.Member("unit", entry.unit);
    if (entry.instance >= 0) json.Member("instance", entry.instance);
    WriteSide("baseline", *change.baseline, json);
    WriteSide("current", *change.current, json);
    WriteEstimate(change.baseline->estimate, json, "baseline_estimate");
    WriteEstimate(change.current->estimate, json, "current_estimate");
    json.Member("absolute", Shortened(change.Absolute()));
    json.Member("percent", Shortened(change.RelativePercent()));
  });
}

void WriteKernel(std::string_view side, const KernelAnalysis& kernel, JsonWriter& json) {
  json.Key(side).Object([&] {
    json.Member("id", kernel.kernel);
    json.Member("name", kernel.name);
    json.Member("label", kernel.label);
    WriteTimesAndLimit(kernel, json);
  });
}

}  // namespace

std::string ComparisonJson(const Report& report, size_t index, bool with_instances) {
  const Analysis& baseline = report.workloads.front();
  const Analysis& current = report.workloads[index];
  const Comparison& comparison = report.comparisons[index - 1];
  std::vector<KernelPair> pairs = comparison.pairs;
  std::erase_if(pairs, [&](auto& pair) { return !baseline.kernels[pair.baseline].is_detailed; });

  std::vector<std::string> notes{UnpairedText(baseline, comparison.only_in_baseline),
                                 UnpairedText(current, comparison.only_in_current)};
  std::erase(notes, "");
  for (const Note& note : comparison.notes) notes.push_back(note.message);

  JsonWriter json;
  const auto write_changes = [&](const Subject& before, const Subject& after) {
    WriteChanges(ChangesBetween(baseline.layout, before, current.layout, after), with_instances,
                 json);
  };
  json.Object([&] {
    json.Member("verdict", Name(OverallVerdict(comparison)));
    json.Member("text", OverallText(baseline, current, comparison));
    json.Key("account").Array(AccountLines(baseline, current, comparison),
                              [&](const std::string& line) { json.Value(line); });
    json.Member("baseline", HeadlineText(baseline));
    json.Member("current", HeadlineText(current));
    json.Key("notable").Objects(
        NotablePairs(baseline, current, comparison), [&](const KernelPair* pair) {
          json.Member("kernel", current.kernels[pair->current].kernel);
          const PairSentence sentence = SentenceOn(baseline, current, *pair);
          json.Member("label", sentence.label);
          json.Member("text", sentence.text);
        });
    json.Key("pairs").Objects(pairs, [&](const KernelPair& pair) {
      WriteKernel("baseline", baseline.kernels[pair.baseline], json);
      WriteKernel("current", current.kernels[pair.current], json);
      WriteJudgement(pair, json);
      json.Member("verdict_text", VerdictText(pair.speedup));
      write_changes(baseline.kernels[pair.baseline], current.kernels[pair.current]);
    });
    write_changes(baseline, current);
    json.Key("notes").Array(notes, [&](const std::string& note) { json.Value(note); });
  });
  return json.Take();
}

}  // namespace ridge
