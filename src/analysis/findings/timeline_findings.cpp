#include "analysis/findings/timeline_findings.hpp"

#include <algorithm>

#include "analysis/program/summary.hpp"
#include "base/format.hpp"
#include "base/terminal_text.hpp"

namespace ridge {
namespace {

using timeline::Summary;
using timeline::Use;

constexpr double kSmallestShare = 0.05;
constexpr size_t kNameWidth = 60;

struct IdleRule {
  Use cause;
  std::string_view name;
  std::string_view problem;
  std::string_view advice;
};

constexpr auto kIdleRules = std::to_array<IdleRule>({
    {Use::kLaunchBound, "launch_bound", "The GPU finishes work faster than the CPU launches it",
     "Launch less often: fuse small kernels, work on larger batches, or replay the sequence as a "
     "graph or one command buffer."},
    {Use::kSync, "sync", "The GPU runs dry whenever the CPU waits for it",
     "Queue the next work before waiting, and read results back less often. In PyTorch, look for "
     ".item(), .cpu() and printed tensors."},
    {Use::kPageableCopy, "pageable_copies",
     "Copies use pageable host memory, which the driver has to stage",
     "Pin the host buffers (cudaMallocHost, hipHostMalloc, pin_memory=True) and copy "
     "asynchronously."},
    {Use::kApiCalls, "slow_api_calls", "The GPU is idle while the CPU is inside slow API calls",
     "Allocate, compile and load once, before the loop, and reuse memory from a pool."},
    {Use::kHostCode, "host_code", "The GPU is idle while the CPU runs the program's own code",
     "Overlap that work with the GPU's: prepare the next input on another thread or process. "
     "--cpu-samples shows where the CPU's time goes."},
});

// Nothing says how much of the time a cure wins back, so the range runs from a quarter to all.
Finding WithGain(Finding finding, double share) {
  share = std::min(share, 0.99);
  finding.rule = "timeline." + finding.rule;
  finding.limiter = "the CPU";
  finding.assumption = "The cure wins back between a quarter and all of that time.";
  finding.speedup_low = 1 / (1 - share / 4);
  finding.speedup_high = std::min(1 / (1 - share), 2 * finding.speedup_low);
  finding.program_percent = 100 * share / 2;
  return finding;
}

Evidence ShareEvidence(std::string_view name, std::string label, double share) {
  return {Format("timeline.{}", name), std::move(label), "percent", 100 * share};
}

// Their own time counts too, as far as no kernel hides it: pinned copies are faster, and overlap.
double PageableCopyTime(const Summary& summary) {
  double time_ns = 0;
  for (const timeline::CopyTotal& copies : summary.copies) time_ns += copies.pageable_ns;
  return std::min(time_ns, summary.gpu_uses[Use::kCopies]);
}

double LostTime(const Summary& summary, Use cause) {
  // Every program runs code of its own to set up, which no overlap would hide.
  if (cause == Use::kHostCode) return summary.main_phase_uses[cause];
  return summary.gpu_uses[cause] + (cause == Use::kPageableCopy ? PageableCopyTime(summary) : 0);
}

void AddIdleFindings(const Summary& summary, std::vector<Finding>& findings) {
  for (const IdleRule& rule : kIdleRules) {
    const double share = LostTime(summary, rule.cause) / summary.gpu_uses.Total();
    const double main_share = summary.main_phase_uses[rule.cause] / summary.main_phase_uses.Total();
    // In a short run, the set-up hides what a long one would suffer from.
    const bool hurts_main_phase = main_share >= kSmallestShare && share >= kSmallestShare / 5;
    if (!(share >= kSmallestShare) && !hurts_main_phase) continue;
    const bool is_pageable = rule.cause == Use::kPageableCopy;
    Finding finding{.rule = std::string(rule.name),
                    .problem = std::string(rule.problem),
                    .evidence = {ShareEvidence(
                        Name(rule.cause), is_pageable ? "GPU copying or idle" : "GPU idle", share)},
                    .advice = std::string(rule.advice)};
    if (hurts_main_phase && !is_pageable) {
      finding.evidence.push_back(ShareEvidence(Format("main_phase.{}", Name(rule.cause)),
                                               "in the main phase", main_share));
    }
    const auto gap = std::ranges::find(summary.gaps, rule.cause, &timeline::Gap::cause);
    if (rule.cause == Use::kApiCalls && gap != summary.gaps.end() && !gap->during.empty()) {
      finding.problem += Format(", for longest in {}", ElideEnd(gap->during, kNameWidth));
    }
    findings.push_back(WithGain(std::move(finding), share));
  }
}

void AddLockFinding(const Summary& summary, std::vector<Finding>& findings) {
  if (summary.threads.empty() || summary.waits.empty()) return;
  const double share =
      std::ranges::max(summary.threads, {}, &timeline::ThreadTime::mutex_ns).mutex_ns /
      static_cast<double>(summary.recorded_ns);
  if (!(share >= kSmallestShare)) return;
  findings.push_back(
      WithGain({.rule = "lock_contention",
                .problem = Format("Threads wait for a contended mutex, mostly in {}",
                                  ElideEnd(summary.waits.front().name, kNameWidth)),
                .evidence = {ShareEvidence("mutex_wait", "worst thread waiting", share)},
                .advice = "Hold the mutex for less time, or give each thread its own data."},
               share));
}

// With a GPU, the hottest code is mostly a driver that spins while it waits.
void AddHotSpotFinding(const Summary& summary, std::vector<Finding>& findings) {
  constexpr double kHotShare = 0.25;
  if (!summary.gpus.empty() || summary.functions.empty()) return;
  const timeline::FunctionTime& hottest = summary.functions.front();
  const double share =
      hottest.self_ns / std::max(summary.sampled_ns, static_cast<double>(summary.recorded_ns));
  if (!(share >= kHotShare)) return;
  findings.push_back(WithGain(
      {.rule = "cpu_hot_spot",
       .problem =
           Format("Much of the CPU's time is spent in {}", ElideEnd(hottest.name, kNameWidth)),
       .evidence = {ShareEvidence("samples", "samples", hottest.self_ns / summary.sampled_ns)},
       .advice = "Make it cheaper or call it less often; --all lists its callers."},
      share));
}

}  // namespace

void AddTimelineFindings(Analysis& analysis) {
  const Summary& summary = *analysis.wall_time;
  std::vector<Finding>& findings =
      analysis.findings ? *analysis.findings : analysis.findings.emplace();
  // A kernel's finding has its share of the selected kernels' time.
  const double selected_share =
      std::min(analysis.timing.total_ns, summary.gpu_uses[Use::kKernels]) /
      std::max(summary.gpu_uses.Total(), 1.0);
  for (Finding& finding : findings) finding.program_percent *= selected_share;
  AddIdleFindings(summary, findings);
  AddLockFinding(summary, findings);
  AddHotSpotFinding(summary, findings);
  std::ranges::stable_sort(findings, std::greater(), &Finding::program_percent);
}

}  // namespace ridge
