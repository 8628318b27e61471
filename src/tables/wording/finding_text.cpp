#include "tables/wording/finding_text.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"

namespace ridge {
namespace {

std::string FactorText(double factor) {
  return Format("{:.{}f}", factor, factor < 1.1 ? 2 : factor < 10 ? 1 : 0);
}

std::string FigureText(const Evidence& evidence) {
  if (evidence.unit == "percent") return Format("{:.0f}%", evidence.value);
  if (evidence.unit == "ns") return DurationText(evidence.value);
  if (evidence.unit == "ratio") return CompactText(evidence.value) + "x";
  if (evidence.unit.starts_with('G') && evidence.unit.ends_with("/s"))
    return RateText(evidence.value, evidence.unit);
  const bool needs_unit = evidence.unit.starts_with("bytes");
  return CompactText(evidence.value) + (needs_unit ? " " + evidence.unit : "");
}

}  // namespace

std::string ProblemText(const Finding& finding) {
  std::vector<std::string> items;
  items.reserve(finding.evidence.size());
  for (const Evidence& evidence : finding.evidence) {
    items.push_back(Format("{} {}", evidence.label, QuantityText(evidence)));
  }
  return finding.problem + (items.empty() ? "." : Format(" ({}).", Join(items, ", ")));
}

std::string SourcesText(const Finding& finding) {
  std::vector<std::string> places;
  places.reserve(finding.sources.size());
  for (const std::string& source : finding.sources)
    places.push_back(source.substr(source.rfind('/') + 1));
  return places.empty() ? "" : Format(" See {}.", Join(places, ", "));
}

std::string QuantityText(const Evidence& evidence) {
  return MarkedText(FigureText(evidence), evidence.estimate);
}

std::string GainText(const Finding& finding) {
  if (finding.speedup_low == 1)
    return Format("at most {}x to gain", FactorText(finding.speedup_high));
  const std::string share =
      finding.program_percent < 1 ? "under 1" : Format("about {:.0f}", finding.program_percent);
  return Format("{}x to {}x faster, {}% of all time", FactorText(finding.speedup_low),
                FactorText(finding.speedup_high), share);
}

std::string FindingMessage(const Finding& finding) {
  return ProblemText(finding) + " " + finding.advice + SourcesText(finding);
}

}  // namespace ridge
