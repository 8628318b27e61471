#include "view/tui/report_store.hpp"

namespace ridge::tui {
namespace {

constexpr size_t kReportsKept = 16;

MetricOptions TimingsOnly() { return {.block_tokens = {std::to_string(kTopStatsBlock)}}; }

// Alone in a report, a kernel has all of the time. This gives it back its share of the workload's.
void RestoreContext(const KernelAnalysis& in_workload, Analysis& alone) {
  KernelAnalysis& kernel = alone.kernels.front();
  const double share = in_workload.percent / 100;
  kernel.label = in_workload.label;
  kernel.percent = in_workload.percent;
  kernel.percent_estimate = in_workload.percent_estimate;
  for (Subject& launches : kernel.classes) {
    launches.percent *= share;
    if (!launches.percent_estimate) launches.percent_estimate = kernel.percent_estimate;
  }
  if (!alone.findings) return;
  for (Finding& finding : *alone.findings) finding.program_percent *= share;
}

}  // namespace

ReportStore::ReportStore(const Catalog& catalog, std::vector<ReportInput> inputs,
                         MetricOptions options, size_t top_count)
    : catalog_(catalog),
      inputs_(std::move(inputs)),
      options_(std::move(options)),
      top_count_(top_count),
      timings_(MakeReport(catalog_, inputs_, TimingsOnly(), 0)) {}

const KernelPair* ReportStore::PairOf(const Place& shown, size_t baseline) {
  const auto [comparison, is_new] = comparisons_.try_emplace({baseline, shown.workload});
  if (is_new) {
    comparison->second = Make({{baseline}, {shown.workload}}, TimingsOnly()).comparisons.front();
  }
  const std::vector<KernelPair>& pairs = comparison->second.pairs;
  const auto pair = std::ranges::find(pairs, *shown.kernel, &KernelPair::current);
  return pair == pairs.end() ? nullptr : &*pair;
}

std::shared_ptr<const Report> ReportStore::Open(const Topic& topic) {
  if (const auto found = recent_.find(topic); found != recent_.end()) return found->second;
  if (recent_.size() == kReportsKept) recent_.clear();
  return recent_[topic] = std::make_shared<Report>(Make(topic));
}

Report ReportStore::Make(const std::vector<Place>& places, const MetricOptions& options) const {
  std::vector<ReportInput> inputs;
  for (const Place& place : places) {
    ReportInput& input = inputs.emplace_back(inputs_[place.workload]);
    if (!place.kernel) continue;
    input.selection.kernel_indices = {Timings(place.workload).kernels[*place.kernel].kernel};
  }
  Report report = MakeReport(catalog_, inputs, options, top_count_);
  for (size_t i = 0; i < places.size(); ++i) {
    const Analysis& whole = Timings(places[i].workload);
    report.workloads[i].name = whole.name;
    if (places[i].kernel) RestoreContext(whole.kernels[*places[i].kernel], report.workloads[i]);
  }
  return report;
}

Report ReportStore::Make(const Topic& topic) {
  MetricOptions options = options_;
  options.normalization = topic.normalization;
  const auto& [shown, baseline, normalization] = topic;
  if (!baseline || baseline == shown || (baseline->kernel && !shown.kernel)) {
    return Make({shown}, options);
  }
  if (baseline->kernel || !shown.kernel) return Make({*baseline, shown}, options);

  const KernelPair* pair = PairOf(shown, baseline->workload);
  if (!pair) return Make({shown}, options);
  Report report = Make({{baseline->workload, pair->baseline}, shown}, options);
  // Only the whole workloads can tell how the two were paired, and whether the clock changed.
  KernelPair& alone = report.comparisons.front().pairs.front();
  alone.rule = pair->rule;
  alone.speedup = pair->speedup;
  return report;
}

}  // namespace ridge::tui
