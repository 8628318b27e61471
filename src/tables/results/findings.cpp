#include "tables/results/results.hpp"
#include "tables/wording/finding_text.hpp"

namespace ridge::tables {

Shape<Finding> FindingShape() {
  return {
      {"rule", &Finding::rule, "The rule that found it."},
      KernelOf(&Finding::kernel),
      {"limiter", &Finding::limiter, "The limit that it was found under."},
      {"message", FindingMessage, "The problem, its evidence and the advice."},
      {"evidence",
       &Finding::evidence,
       "The figures behind it.",
       {{"name", &Evidence::metric, "The metric."},
        {"value", &Evidence::value, "Its value."},
        {"unit", &Evidence::unit, "Of the value."},
        EstimateOf(&Evidence::estimate)}},
      {"advice", &Finding::advice, "What to try."},
      {"sources", IfAny(&Finding::sources), "As file:line, the likeliest first."},
      {"speedup",
       kSelf,
       "The kernel's expected speed-up:",
       {{"low", &Finding::speedup_low, "at least."}, {"high", &Finding::speedup_high, "at most."}}},
      {"assumption", &Finding::assumption, "What the speed-up rests on."},
      {"program_percent", &Finding::program_percent, "The share of all time to gain."},
      EstimateOf(&Finding::estimate)};
}

Shape<Note> NoteShape() {
  return {"Note",
          {{"code", &Note::code, "A stable name, in snake case."},
           {"message", &Note::message, "What the reader must know."}}};
}

}  // namespace ridge::tables
