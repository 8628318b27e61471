#include "view/files/json_report.hpp"
#include "view/page/documents.hpp"
#include "view/page/shapes.hpp"
#include "view/text/format/wording.hpp"
#include "view/text/sections/comparison_tables.hpp"
#include "view/text/summary/verdict_text.hpp"

namespace ridge::page {
namespace {

using tables::Shape;

struct Sides {
  const Analysis& baseline;
  const Analysis& current;
  const Comparison& comparison;
  bool with_instances;
};

std::vector<Change> ChangesOf(const Subject& before, const Subject& after, const Sides& sides) {
  std::vector<Change> changes =
      ChangesBetween(sides.baseline.layout, before, sides.current.layout, after);
  std::erase_if(changes, [&](const Change& change) {
    return (change.table->per && !sides.with_instances) ||
           (change.baseline->missing && change.current->missing);
  });
  return changes;
}

Shape<Change> ChangeShape() {
  const auto side = [](const MetricValue* Change::*value, std::string_view key,
                       std::string_view estimate) {
    const auto mean = [value](const Change& change) -> std::variant<Missing, double> {
      if ((change.*value)->missing) return *(change.*value)->missing;
      return (*(change.*value))[Statistic::kAvg];
    };
    return Shape<Change>{
        {key, mean}, {value, {{estimate, &MetricValue::estimate, "", tables::EstimateShape()}}}};
  };
  return {"Change",
          {{[](const Change& own) -> const Entry& { return *own.entry; },
            {MetricKeyShape<Entry>(),
             tables::EntryShape().Only({"id", "unit"}),
             {"label", WholeLabel}}},
           {"block", [](const Change& own) { return own.table->block; }},
           {"table", [](const Change& own) { return own.table->title; }},
           side(&Change::baseline, "baseline", "baseline_estimate"),
           side(&Change::current, "current", "current_estimate"),
           {"absolute", [](const Change& own) { return Shortened(own.Absolute()); }},
           {"percent", [](const Change& own) { return Shortened(own.RelativePercent()); }}}};
}

const KernelAnalysis& BaselineOf(const KernelPair& pair, const Sides& sides) {
  return sides.baseline.kernels[pair.baseline];
}
const KernelAnalysis& CurrentOf(const KernelPair& pair, const Sides& sides) {
  return sides.current.kernels[pair.current];
}

Shape<KernelPair> PairShape() {
  const auto changes = [](const KernelPair& pair, const Sides& sides) {
    return ChangesOf(BaselineOf(pair, sides), CurrentOf(pair, sides), sides);
  };
  return {"Pair",
          {{"baseline", BaselineOf, "", NamedKernelShape()},
           {"current", CurrentOf, "", NamedKernelShape()},
           {"paired_by", &KernelPair::rule},
           {&KernelPair::speedup, {tables::JudgementShape(), {"verdict_text", VerdictText}}},
           {"changes", changes, "", ChangeShape()}}};
}

std::vector<KernelPair> TopPairsOf(const Sides& sides) {
  std::vector<KernelPair> pairs = sides.comparison.pairs;
  std::erase_if(pairs, [&](auto& pair) { return !BaselineOf(pair, sides).is_detailed; });
  return pairs;
}

Shape<KernelPair> NotableShape() {
  const auto sentence = [](const KernelPair& pair, const Sides& sides) {
    return SentenceOn(sides.baseline, sides.current, pair);
  };
  return {{CurrentOf, {{"kernel", &KernelAnalysis::kernel}}},
          {sentence, {{"label", &PairSentence::label}, {"text", &PairSentence::text}}}};
}

std::vector<std::string> NotesOf(const Sides& sides) {
  std::vector<std::string> notes{UnpairedText(sides.baseline, sides.comparison.only_in_baseline),
                                 UnpairedText(sides.current, sides.comparison.only_in_current)};
  std::erase(notes, "");
  for (const Note& note : sides.comparison.notes) notes.push_back(note.message);
  return notes;
}

}  // namespace

tables::Record ComparisonShape() {
  const auto of_both = [](auto make) {
    return [make](const Sides& own) { return make(own.baseline, own.current, own.comparison); };
  };
  const auto changes = [](const Sides& own) { return ChangesOf(own.baseline, own.current, own); };
  return Shape<Sides>{
      "Comparison",
      {{"verdict", [](const Sides& own) { return OverallVerdict(own.comparison); }},
       {"text", of_both(OverallText)},
       {"account", of_both(AccountLines), "The lines that account for the difference."},
       {"baseline", [](const Sides& own) { return HeadlineText(own.baseline); }},
       {"current", [](const Sides& own) { return HeadlineText(own.current); }},
       {"notable", of_both(NotablePairs), "", NotableShape()},
       {"pairs", TopPairsOf, "", PairShape()},
       {"changes", changes, "", ChangeShape()},
       {"notes", NotesOf}}};
}

std::string ComparisonJson(const Report& report, size_t index, bool with_instances) {
  return JsonOf(ComparisonShape(), Sides{report.workloads.front(), report.workloads[index],
                                         report.comparisons[index - 1], with_instances});
}

}  // namespace ridge::page
