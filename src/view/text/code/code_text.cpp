#include "view/text/code/code_text.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "isa/rules.hpp"
#include "view/text/code/code_tables.hpp"
#include "view/text/code/code_wording.hpp"
#include "view/text/summary/summary_text.hpp"

namespace ridge {
namespace {

constexpr size_t kTopFunctions = 8;
constexpr size_t kTopRows = 3;
constexpr size_t kTopFindings = 6;
constexpr size_t kLinesForNotes = 3;

struct RankedFinding {
  const FunctionReport* function;
  const isa::Finding* finding;
  double time_percent = 0;  // What it may account for, in a workload.
};

double TimePercent(const FunctionReport& function, const isa::Finding& finding) {
  if (!(function.time_percent > 0)) return 0;
  const isa::Inspection& inspection = function.inspection;
  if (inspection.sample_count > 0) {
    return function.time_percent * static_cast<double>(finding.samples) /
           static_cast<double>(inspection.sample_count);
  }
  // Without samples, only the order within the kernel is known.
  return function.time_percent / static_cast<double>(&finding - inspection.findings.data() + 2);
}

std::vector<RankedFinding> RankFindings(const CodeReport& report) {
  std::vector<RankedFinding> ranked;
  for (const FunctionReport& function : report.functions) {
    for (const isa::Finding& finding : function.inspection.findings) {
      ranked.push_back({&function, &finding, TimePercent(function, finding)});
    }
  }
  std::ranges::stable_sort(ranked, [](const RankedFinding& a, const RankedFinding& b) {
    return a.time_percent != b.time_percent ? a.time_percent > b.time_percent
                                            : IsWorse(*a.finding, *b.finding);
  });
  return ranked;
}

// A workload's by time; a file's by their worst finding.
std::vector<const FunctionReport*> TopFunctions(const CodeReport& report,
                                                const std::vector<RankedFinding>& findings) {
  std::vector<const FunctionReport*> top;
  const auto add = [&](const FunctionReport* function) {
    if (top.size() < kTopFunctions && std::ranges::count(top, function) == 0)
      top.push_back(function);
  };
  for (const RankedFinding& ranked : findings) {
    if (!ranked.function->kernel) add(ranked.function);
  }
  for (const FunctionReport& function : report.functions) add(&function);
  return top;
}

std::string Headline(const CodeReport& report) {
  size_t kernels = 0;
  size_t instructions = 0;
  size_t without_line = 0;
  std::set<std::string> archs;
  for (const FunctionReport& function : report.functions) {
    kernels += function.code->is_kernel ? 1 : 0;
    instructions += function.inspection.steps.size();
    without_line += function.inspection.instructions_without_line;
    if (!function.code->arch.empty()) archs.insert(function.code->arch);
  }
  std::string text = Format("{}: {}", report.source.string(), Count(kernels, "kernel"));
  if (report.functions.empty()) return Paragraph(text);
  if (kernels < report.functions.size())
    text += " and " + Count(report.functions.size() - kernels, "function");
  if (!archs.empty()) text += " for " + Join({archs.begin(), archs.end()}, ", ");
  text += Format(", {}, {} without a source line", Count(instructions, "instruction"),
                 PercentText(without_line, instructions));
  if (without_line == instructions) {
    text += Format(" (compile with {})",
                   report.functions.front().chip->Word("the option for source lines"));
  }
  return Paragraph(text);
}

std::string ContextText(const FunctionReport& function, const isa::Finding& finding) {
  std::string text = Printable(function.label);
  if (finding.loop_depth > 0) text += Format(", loop depth {}", finding.loop_depth);
  if (function.inspection.sample_count > 0) {
    text += Format(", {} of its samples",
                   PercentText(finding.samples, function.inspection.sample_count));
  }
  return text;
}

std::string MessageText(const FunctionReport& function, const isa::Finding& finding) {
  const std::string callers = CallersText(function, finding.place);
  return Printable(finding.message) + (callers.empty() ? "" : Format(" Inlined at {}.", callers));
}

// The advice for a rule is given once.
std::string FindingText(const FunctionReport& function, const isa::Finding& finding,
                        std::set<const isa::Rule*>& advised, const TextStyle& style) {
  constexpr std::string_view kIndent = "    ";
  const std::string location = LocationText(function, finding.place, finding.instructions.front());
  std::string text =
      Format("{} in {}\n", Bold(Format("{}: {}", location, finding.rule->name), style),
             ContextText(function, finding));
  text += Paragraph(MessageText(function, finding), kScreenColumns, kIndent);
  if (advised.insert(finding.rule).second)
    text += Paragraph(Format("Try: {}", finding.rule->advice), kScreenColumns, kIndent);
  return text;
}

// A line that several kernels share, as a template's instances do, is shown for the worst of them.
std::string TopFindingsText(const std::vector<RankedFinding>& findings, size_t lines,
                            const TextStyle& style) {
  if (findings.empty()) return "No findings.\n";
  std::string text;
  std::set<const isa::Rule*> advised;
  std::set<std::pair<const isa::Rule*, std::string>> shown;
  for (const auto& [function, finding, time_percent] : findings) {
    if (!shown
             .emplace(finding->rule,
                      LocationText(*function, finding->place, finding->instructions.front()))
             .second)
      continue;
    const std::string more = FindingText(*function, *finding, advised, style);
    if (shown.size() > kTopFindings || (shown.size() > 1 && LinesOf(text + more) > lines)) break;
    text += more;
  }
  return text;
}

}  // namespace

std::string CodeSummaryText(const CodeReport& report, const TextStyle& style) {
  std::string text = Bold(Headline(report), style);
  if (report.functions.empty()) return text;
  const std::vector<RankedFinding> findings = RankFindings(report);
  const std::vector<const FunctionReport*> top = TopFunctions(report, findings);
  if (top.size() > 1) text += SpacedTable(FunctionTable(top), style);
  if (top.size() < report.functions.size())
    text += Format("and {} more\n", report.functions.size() - top.size());

  const FunctionReport& first = *top.front();
  text += Format("\n{}\n{}", Bold(Printable(first.label), style), ResourcesText(first));
  text += SpacedTable(LoopTable(first, kTopRows), style) +
          SpacedTable(HotspotTable(first, kTopRows), style) + "\n";
  const std::string foot =
      "\nNext: --findings for all findings, -k NAME --listing for the code, --all for every "
      "table.\n";
  const size_t used = LinesOf(text + foot) + kLinesForNotes;
  return text + TopFindingsText(findings, kScreenLines - std::min(used, kScreenLines), style) +
         foot;
}

std::string CodeDetailText(const CodeReport& report, const TextStyle& style) {
  std::string text = Bold(Headline(report), style);
  std::vector<const FunctionReport*> all;
  all.reserve(report.functions.size());
  for (const FunctionReport& function : report.functions) all.push_back(&function);
  if (!all.empty()) text += SpacedTable(FunctionTable(all), style);
  for (const FunctionReport& function : report.functions) {
    text += Format("\n{}\n{}", Bold(TitleText(function), style), ResourcesText(function));
    std::vector<std::string> counts;
    counts.reserve(isa::kCountFields.size());
    for (const auto& [name, field] : isa::kCountFields)
      counts.push_back(Format("{} {}", name, function.inspection.counts.*field));
    text += Paragraph(Join(counts, ", "));
    text += SpacedTable(LoopTable(function, SIZE_MAX), style) +
            SpacedTable(WaitTable(function), style) + SpacedTable(LineTable(function), style) +
            SpacedTable(HotspotTable(function, SIZE_MAX), style);
    std::set<const isa::Rule*> advised;
    if (!function.inspection.findings.empty()) text += '\n';
    for (const isa::Finding& finding : function.inspection.findings)
      text += FindingText(function, finding, advised, style);
  }
  return text;
}

std::string CodeFindingsText(const CodeReport& report) {
  std::string text;
  for (const auto& [function, finding, time_percent] : RankFindings(report)) {
    text += Format(
        "{}: {}: {} [{}]\n", LocationText(*function, finding->place, finding->instructions.front()),
        finding->rule->name, MessageText(*function, *finding), ContextText(*function, *finding));
  }
  return text;
}

}  // namespace ridge
