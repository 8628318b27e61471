#include "view/text/format/wording.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/device_text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/finding_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/table_text.hpp"
#include "view/text/sections/timeline_tables.hpp"

namespace ridge {
namespace {

std::string TotalTimeText(const Timing& timing) {
  if (std::isnan(timing.total_ns)) return "times unknown";
  const std::string time = DurationText(timing.total_ns);
  if (timing.estimate && timing.estimate->coverage < 1) {
    return Format("{} in the {} that have a time", time, ShareText(timing.estimate->coverage));
  }
  return MarkedText(time, timing.estimate) + " in all";
}

std::string SubjectText(const Analysis& analysis, const Finding& finding) {
  if (!finding.kernel) return "Whole program";
  const KernelAnalysis& kernel = analysis.kernels[*finding.kernel];
  return Format("#{} {}", kernel.row, kernel.label);
}

}  // namespace

std::string HeadlineText(const Analysis& analysis) {
  if (analysis.kernels.empty()) return TimelineHeadline(analysis);
  const size_t recorded = analysis.workload->LaunchCount();
  const std::string launches =
      analysis.timing.count == recorded
          ? Count(recorded, "launch")
          : Format("{} of {}", analysis.timing.count, Count(recorded, "launch"));
  return Format("{} on {}: {}, {}, {}", Printable(analysis.name), DeviceText(analysis.device),
                Count(analysis.kernels.size(), "kernel"), launches, TotalTimeText(analysis.timing));
}

std::string OriginText(const Analysis& analysis) {
  std::string text;
  for (const auto& [property, lead] : {std::pair("hostname", " on "), {"command", " as: "}}) {
    const std::string* value = analysis.device.Find(property);
    if (value && !value->empty()) text += lead + *value;
  }
  return text.empty() ? "" : Printable(analysis.name + " ran" + text);
}

std::string VerdictText(const Speedup& speedup) {
  if (speedup.verdict == Verdict::kFaster) return Format("{:.2f}x faster", speedup.value);
  if (speedup.verdict == Verdict::kSlower) return Format("{:.2f}x slower", 1 / speedup.value);
  return std::string(Name(speedup.verdict));
}

std::string RankText(const Analysis& analysis) {
  const RankBalance& balance = analysis.rank_balance;
  if (balance.ranks.empty()) return "";
  const RankTime& slowest = balance.ranks.front();
  return Format(
      "{}; the slowest is rank {} with {}, {:.1f}% above the mean of {}",
      Count(balance.ranks.size(), "rank"), slowest.rank,
      MarkedText(DurationText(slowest.total_ns), EstimateOfTimes(slowest.count, slowest.gaps)),
      balance.ImbalancePercent(),
      MarkedText(DurationText(balance.mean_ns), analysis.timing.estimate));
}

std::string NoteText(std::string_view message, size_t width) {
  return Paragraph(message, width, "note: ");
}

std::string NotesText(const Report& report, size_t width) {
  std::vector<std::string> messages;
  for (const Comparison& comparison : report.comparisons) {
    for (const Note& note : comparison.notes) messages.push_back(note.message);
  }
  for (const Analysis& analysis : report.workloads) {
    for (const Note& note : analysis.notes) {
      const bool is_common = std::ranges::all_of(report.workloads, [&](const Analysis& other) {
        return std::ranges::count(other.notes, note.message, &Note::message) > 0;
      });
      const std::string message = is_common ? note.message : analysis.name + ": " + note.message;
      if (std::ranges::count(messages, message) == 0) messages.push_back(message);
    }
  }
  std::string text;
  for (const std::string& message : messages) text += NoteText(message, width);
  return text;
}

std::string FindingsText(const Analysis& analysis, std::span<const Finding> findings, size_t width,
                         bool is_brief) {
  constexpr std::string_view kIndent = "   ";
  std::string text;
  const auto add = [&](std::string_view lead, const std::string& passage) {
    text += Paragraph(passage, width, lead);
  };
  for (size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    if (i > 0 && !is_brief) text += '\n';
    add(Format("{}. ", i + 1), Format("{}: {}", SubjectText(analysis, finding), GainText(finding)));
    if (is_brief) {
      add(kIndent, FindingMessage(finding));
      continue;
    }
    add(kIndent, Format("Limited by {}: {}", finding.limiter, ProblemText(finding)));
    add(kIndent, "Try: " + finding.advice + SourcesText(finding));
    add(kIndent, Format("Assumes: {} [{}]", finding.assumption, finding.rule));
  }
  return text;
}

}  // namespace ridge
