#include "tables/wording/estimate_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

std::optional<Estimate> WeakestOf(const Subject& subject) {
  std::optional<Estimate> weakest = subject.timing.estimate;
  for (const Load* load : {&subject.bottleneck.compute, &subject.bottleneck.memory}) {
    weakest = Weaker(weakest, load->estimate);
  }
  for (const std::vector<MetricValue>& table : subject.metrics) {
    for (const MetricValue& value : table) weakest = Weaker(weakest, value.estimate);
  }
  return weakest;
}

std::optional<Estimate> WeakestIn(const Analysis& analysis) {
  std::optional<Estimate> weakest = analysis.timing.estimate;
  for (const KernelAnalysis& kernel : analysis.kernels) {
    weakest = Weaker(weakest, WeakestOf(kernel));
  }
  if (analysis.kernels.size() > 1 && !analysis.layout.tables.empty()) {
    weakest = Weaker(weakest, WeakestOf(analysis));
  }
  if (!analysis.findings) return weakest;
  for (const Finding& finding : *analysis.findings) weakest = Weaker(weakest, finding.estimate);
  return weakest;
}

size_t CountedLaunches(const Analysis& analysis) {
  std::vector<bool> is_counted(analysis.workload->dispatches.size());
  for (const Pass& pass : analysis.workload->passes) {
    if (pass.IsFromTimer()) continue;
    for (const DispatchIndex index : pass.dispatches) is_counted[index] = true;
  }
  return std::ranges::count_if(analysis.dispatches, [&](DispatchIndex i) { return is_counted[i]; });
}

}  // namespace

std::string ShareText(double share) {
  if (share > 0 && share < 0.01) return "<1%";
  return Format("{:.0f}%", 100 * (share < 1 ? std::min(share, 0.99) : share));
}

std::string ShareSuffix(double share) { return share < 1 ? Format(" ({})", ShareText(share)) : ""; }

std::string MarkedText(const std::string& figure, const std::optional<Estimate>& estimate) {
  return estimate ? "~" + figure + ShareSuffix(estimate->time_coverage) : figure;
}

std::string SamplesText(const Estimate& estimate) {
  if (!estimate.is_from_timer) return Count(estimate.samples, "sample");
  if (estimate.is_scaled) return "counts of similar launches, scaled by timer samples";
  return "timer samples of " +
         (estimate.samples == 0 ? "similar launches" : Count(estimate.samples, "launch"));
}

std::string EstimateText(const Estimate& estimate) {
  std::string text = "estimated from " + SamplesText(estimate);
  if (estimate.is_shared) text += ", shared with other work";
  if (!std::isnan(estimate.spread)) text += Format(", spread {:.1f}%", 100 * estimate.spread);
  text += Format(", describing {} of the launches", ShareText(estimate.coverage));
  if (estimate.coverage < 1)
    text += Format(" and {} of the time", ShareText(estimate.time_coverage));
  return text;
}

std::string EstimateLegend(const Analysis& analysis) {
  const std::optional<Estimate> weakest = WeakestIn(analysis);
  if (!weakest) return "";
  const std::string shares =
      weakest->coverage < 1 ? " (N%): it describes only that share of the time." : "";
  if (analysis.workload->totals && analysis.workload->totals->lacks_bases)
    return "~ marks what may be an estimate; -b 0 reads every launch and tells." + shares;
  const auto of_all = [&](size_t launches) {
    return ShareText(static_cast<double>(launches) / static_cast<double>(analysis.timing.count));
  };
  std::vector<std::string> bases;
  if (analysis.workload->totals) {
    const Bottleneck& whole = analysis.bottleneck;
    const auto load = Weaker(whole.compute.estimate, whole.memory.estimate);
    if (load && !load->is_from_timer) {
      bases.push_back(of_all(load->samples) + " or more were counted");
    }
  } else if (!analysis.workload->passes.empty() && !weakest->is_from_timer) {
    const size_t counted = CountedLaunches(analysis);
    if (counted < analysis.timing.count) bases.push_back(of_all(counted) + " were counted");
  }
  if (analysis.timing.estimate) {
    bases.push_back(of_all(analysis.timing.estimate->samples) + " have their own time");
  }
  return Format("~ marks an estimate from {}like launches{}{}.{}",
                weakest->is_from_timer ? "timer samples or " : "", bases.empty() ? "" : "; ",
                Join(bases, " and "), shares);
}

std::string UncountedLegend(const Analysis& analysis) {
  const auto lacks = [](const std::vector<MetricValue>& table) {
    return std::ranges::count(table, Missing::kNotCollected, &MetricValue::missing) > 0;
  };
  if (std::ranges::none_of(analysis.workload->passes, &Pass::IsFromTimer) ||
      std::ranges::none_of(analysis.metrics, lacks)) {
    return "";
  }
  return "The timer cannot read what is not collected here. To count it, profile with -k NAME or "
         "-b BLOCK.";
}

Table WithEstimateColumn(Table table) {
  const size_t columns = table.headings.size();
  for (Row& row : table.rows) {
    row.resize(columns);
    std::vector<std::string> estimates;
    for (size_t i = 0; i < columns; ++i) {
      if (!row[i].is_estimate) continue;
      const float share = row[i].share;
      estimates.push_back(table.headings[i] +
                          (std::isnan(share) ? "" : Format(" ({})", ShareText(share))));
    }
    row.push_back(OptionalText(Join(estimates, ", ")));
  }
  table.headings.emplace_back("Estimated");
  return table;
}

}  // namespace ridge
