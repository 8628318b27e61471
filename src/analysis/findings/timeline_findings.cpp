#include "analysis/findings/timeline_findings.hpp"

#include <algorithm>

#include "analysis/program/summary.hpp"
#include "base/format.hpp"
#include "base/terminal_text.hpp"

namespace ridge {
namespace {

using timeline::Summary;
using timeline::Use;

constexpr size_t kNameWidth = 60;

// What a rule looks at. All are 0 where the timeline does not tell.
struct Share {
  double of_run = 0;
  double of_main_phase = 0;
  std::optional<double> quoted;  // The evidence, where it has another base than `of_run`.
  bool quotes_main_phase = false;
  std::string_view culprit;
  std::string_view limiter = "the CPU";
};

// Their own time counts too, as far as no kernel hides it: pinned copies are faster, and overlap.
double PageableCopyTime(const Summary& summary) {
  double time_ns = 0;
  for (const timeline::CopyTotal& copies : summary.copies) time_ns += copies.pageable_ns;
  return std::min(time_ns, summary.gpu_uses[Use::kCopies]);
}

// A copy blocks for as long as its data takes, which no pool of memory would change.
double BlockingCopyTime(const Summary& summary) {
  double time_ns = 0;
  for (const timeline::Gap& gap : summary.gaps) {
    if (gap.cause == Use::kApiCalls && gap.during.find("Memcpy") != std::string::npos)
      time_ns += static_cast<double>(gap.duration_ns);
  }
  return time_ns;
}

double LostTime(const Summary& summary, Use cause) {
  // Every program runs code of its own to set up, which no overlap would hide.
  if (cause == Use::kHostCode) return summary.main_phase_uses[cause];
  if (cause == Use::kApiCalls)
    return std::max(summary.gpu_uses[cause] - BlockingCopyTime(summary), 0.0);
  return summary.gpu_uses[cause] + (cause == Use::kPageableCopy ? PageableCopyTime(summary) : 0);
}

Share IdleShare(const Summary& summary, Use cause) {
  const auto gap = std::ranges::find(summary.gaps, cause, &timeline::Gap::cause);
  return {.of_run = LostTime(summary, cause) / summary.gpu_uses.Total(),
          .of_main_phase = summary.main_phase_uses[cause] / summary.main_phase_uses.Total(),
          .quotes_main_phase = cause != Use::kPageableCopy,
          .culprit = gap == summary.gaps.end() ? std::string_view() : gap->during};
}

Share CommunicationShare(const Summary& summary) {
  if (summary.facts.omits_gpu_work) return {};
  const timeline::UseTimes& phase = summary.main_phase_uses;
  return {.of_run = summary.gpu_uses.exposed_communication_ns / summary.gpu_uses.Total(),
          .of_main_phase = phase.exposed_communication_ns / phase.Total(),
          .limiter = "communication"};
}

Share MutexShare(const Summary& summary) {
  if (summary.threads.empty() || summary.waits.empty()) return {};
  const double worst_ns =
      std::ranges::max(summary.threads, {}, &timeline::ThreadTime::mutex_ns).mutex_ns;
  return {.of_run = worst_ns / static_cast<double>(summary.recorded_ns),
          .culprit = summary.waits.front().name};
}

// With a GPU, the hottest code is mostly a driver that spins while it waits.
Share HotSpotShare(const Summary& summary) {
  if (!summary.gpus.empty() || summary.functions.empty()) return {};
  const timeline::FunctionTime& hottest = summary.functions.front();
  return {.of_run = hottest.self_ns /
                    std::max(summary.sampled_ns, static_cast<double>(summary.recorded_ns)),
          .quoted = hottest.self_ns / summary.sampled_ns,
          .culprit = hottest.name};
}

Share ShareNamed(const Summary& summary, std::string_view name) {
  for (size_t i = 0; i < timeline::kUseCount; ++i) {
    if (Name(static_cast<Use>(i)) == name) return IdleShare(summary, static_cast<Use>(i));
  }
  if (name == "exposed_communication") return CommunicationShare(summary);
  return name == "mutex_wait" ? MutexShare(summary) : HotSpotShare(summary);
}

Evidence ShareEvidence(std::string_view name, std::string label, double share) {
  return {Format("timeline.{}", name), std::move(label), "percent", 100 * share};
}

// Nothing says how much of the time a cure wins back, so the range runs from a quarter to all.
void SetGain(double share, Finding& finding) {
  share = std::min(share, 0.99);
  finding.assumption = "The cure wins back between a quarter and all of that time.";
  finding.speedup_low = 1 / (1 - share / 4);
  finding.speedup_high = std::min(1 / (1 - share), 2 * finding.speedup_low);
  finding.program_percent = 100 * share / 2;
}

void Apply(const TimelineRuleDefinition& rule, const Lineage& lineage, const Summary& summary,
           std::vector<Finding>& findings) {
  const Share share = ShareNamed(summary, rule.share);
  const bool hurts_main_phase =
      share.of_main_phase >= rule.at_least &&
      share.of_run >= rule.at_least_if_in_main_phase.value_or(rule.at_least);
  if (!(share.of_run >= rule.at_least) && !hurts_main_phase) return;
  Finding& finding = findings.emplace_back();
  finding.rule = "timeline." + rule.name;
  finding.limiter = share.limiter;
  finding.problem = rule.problem.Or(lineage, "");
  if (const std::string* lead = rule.culprit.For(lineage); lead && !share.culprit.empty()) {
    finding.problem += Format("{} {}", *lead, ElideEnd(share.culprit, kNameWidth));
  }
  finding.evidence = {ShareEvidence(rule.share, rule.evidence.Or(lineage, rule.share),
                                    share.quoted.value_or(share.of_run))};
  if (hurts_main_phase && share.quotes_main_phase) {
    finding.evidence.push_back(
        ShareEvidence("main_phase." + rule.share, "in the main phase", share.of_main_phase));
  }
  finding.advice = rule.advice.Or(lineage, "");
  SetGain(share.of_run, finding);
}

}  // namespace

void AddTimelineFindings(const Catalog& catalog, Analysis& analysis) {
  const Summary& summary = *analysis.wall_time;
  if (!summary.IsRepresentative()) return;
  std::vector<Finding>& findings =
      analysis.findings ? *analysis.findings : analysis.findings.emplace();
  // A kernel's finding has its share of the selected kernels' time.
  const double selected_share =
      std::min(analysis.timing.total_ns, summary.gpu_uses[Use::kKernels]) /
      std::max(summary.gpu_uses.Total(), 1.0);
  for (Finding& finding : findings) finding.program_percent *= selected_share;
  const Lineage lineage = catalog.LineageOf(analysis.device);
  for (const TimelineRuleDefinition& rule : catalog.timeline_rules)
    Apply(rule, lineage, summary, findings);
  std::ranges::stable_sort(findings, std::greater(), &Finding::program_percent);
}

}  // namespace ridge
