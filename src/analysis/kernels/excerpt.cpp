#include "analysis/kernels/excerpt.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <vector>

#include "base/quantile_sketch.hpp"
#include "store/timeline/dispatches.hpp"

namespace ridge {
namespace {

constexpr size_t kLaunchesPerKernel = 1000;

// Fills `excerpt` and the subjects. The launches that are kept only for their length are in none.
void ReadExcerpt(size_t first_count, size_t top_count, Workload& excerpt, Analysis& analysis) {
  std::vector<Subject*> kernels(analysis.workload->kernels.size());
  for (KernelAnalysis& kernel : analysis.kernels) {
    kernels[kernel.kernel] = &kernel;
    kernel.dispatches.clear();
  }
  analysis.dispatches.clear();
  Histogram histogram;
  QuantileSketch lengths;
  std::priority_queue<double, std::vector<double>, std::greater<>> longest;
  timeline::ReadDispatches(*excerpt.timeline, excerpt, [&](const Dispatch& dispatch) {
    Subject* kernel = dispatch.kernel < kernels.size() ? kernels[dispatch.kernel] : nullptr;
    if (!kernel) return;
    const double length_ns = dispatch.duration_ns;
    histogram.Add(length_ns);
    if (length_ns > 0) lengths.Add(length_ns);
    const bool is_long = length_ns > (longest.size() > top_count ? longest.top() : 0);
    if (is_long) longest.push(length_ns);
    if (longest.size() > top_count + 1) longest.pop();
    const bool is_early =
        analysis.dispatches.size() < first_count || kernel->dispatches.size() < kLaunchesPerKernel;
    for (Subject* subject : {kernel, static_cast<Subject*>(&analysis)}) {
      subject->timing.min_ns = std::fmin(subject->timing.min_ns, length_ns);
      subject->timing.max_ns = std::fmax(subject->timing.max_ns, length_ns);
      if (is_early) subject->dispatches.push_back(excerpt.dispatches.size());
    }
    if (is_early || is_long) excerpt.dispatches.push_back(dispatch);
  });
  analysis.timing.median_ns = lengths.Quantile(0.5);
  analysis.histogram = histogram.Bins();
  std::vector<DispatchIndex> all(excerpt.dispatches.size());
  std::iota(all.begin(), all.end(), 0);
  analysis.top_dispatches = LongestDispatches(excerpt, std::move(all), top_count);
}

}  // namespace

void AddExcerpt(const Catalog& catalog, const MetricOptions& options, size_t first_count,
                size_t top_count, Analysis& analysis) {
  const Workload& whole = *analysis.workload;
  if (!whole.totals || !whole.timeline) return;
  const auto excerpt = std::make_shared<Workload>(Workload{.name = whole.name,
                                                           .source = whole.source,
                                                           .devices = whole.devices,
                                                           .code_objects = whole.code_objects,
                                                           .timeline = whole.timeline});
  ReadExcerpt(first_count, top_count, *excerpt, analysis);
  analysis.workload = excerpt;
  for (Note& note : analysis.notes) {
    if (note.code != "launches_totalled") continue;
    note.message =
        "The trace is long, so metrics rest on each kernel's first launches; times are of all. Any "
        "filter, such as --launches 1-, reads every launch.";
  }
  analysis.findings.reset();
  AddMetrics(catalog, options, analysis);
  if (!analysis.findings) return;
  for (Finding& finding : *analysis.findings) {
    if (!finding.kernel || finding.rule.starts_with("timeline.")) continue;
    const auto estimate = EstimateOfExcerpt(*excerpt, analysis.kernels[*finding.kernel]);
    finding.estimate = Weaker(finding.estimate, estimate);
    for (Evidence& each : finding.evidence) each.estimate = Weaker(each.estimate, estimate);
  }
}

std::optional<Estimate> EstimateOfExcerpt(const Workload& workload, const Subject& subject) {
  const size_t held = subject.dispatches.size();
  if (workload.totals || held >= subject.timing.count) return std::nullopt;
  const double share = static_cast<double>(held) / static_cast<double>(subject.timing.count);
  const double time_share = TimeOf(workload, subject.dispatches).total_ns / subject.timing.total_ns;
  return Estimate{held, kUnknown, share, std::isnan(time_share) ? share : time_share};
}

}  // namespace ridge
