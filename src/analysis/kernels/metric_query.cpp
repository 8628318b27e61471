#include "analysis/kernels/metric_query.hpp"

#include "analysis/kernels/channels.hpp"

namespace ridge {

MetricQuery::MetricQuery(const Catalog& catalog, const Analysis& analysis)
    : workload_(*analysis.workload),
      counters_(workload_),
      compiler_(catalog, analysis.device, counters_, ChannelsOf(analysis.device, counters_).count) {
}

size_t MetricQuery::Add(const MetricRequest& request) {
  requests_.push_back(request);
  return requests_.size() - 1;
}

size_t MetricQuery::AddMetric(std::string_view name) {
  return Add({compiler_.Metric(name), compiler_.Peak(name)});
}

size_t MetricQuery::AddFormula(const Formula& formula) {
  return Add({compiler_.OverTime(formula)});
}

void MetricQuery::Run(std::span<const std::span<const DispatchIndex>> sets) {
  Grouping grouping;
  for (const std::span<const DispatchIndex> set : sets) {
    const auto first =
        grouping.dispatches.insert(grouping.dispatches.end(), set.begin(), set.end());
    std::ranges::stable_sort(first, grouping.dispatches.end(), {},
                             [&](DispatchIndex i) { return workload_.dispatches[i].launch_class; });
    grouping.groups.push_back(
        {grouping.dispatches.size() - set.size(), grouping.dispatches.size()});
  }
  results_ = EvaluateMetrics(workload_, counters_, compiler_.GetProgram(), grouping, requests_);
}

}  // namespace ridge
