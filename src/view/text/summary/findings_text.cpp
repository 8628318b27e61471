#include "view/text/summary/findings_text.hpp"

#include "base/format.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {
namespace {

std::string SubjectText(const Analysis& analysis, const Finding& finding) {
  if (!finding.kernel) return "Whole program";
  const KernelAnalysis& kernel = analysis.kernels[*finding.kernel];
  return Format("#{} {}", kernel.row, kernel.label);
}

}  // namespace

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
